"""What a program asked of the driver, call by call. Baselines and the search for races both read it."""
