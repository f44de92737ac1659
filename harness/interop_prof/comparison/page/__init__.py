"""The comparison as one page that works offline, with a differential flame graph."""
