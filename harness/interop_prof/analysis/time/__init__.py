"""Where the time went. docs/guides/why-is-it-slow.md defines each part."""
