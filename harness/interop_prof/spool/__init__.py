"""The files that a recording process writes, and how Python reads them."""
