"""The events behind a total or an item of advice, and a typical one to look at."""
