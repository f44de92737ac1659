"""Baselines: what a program sends the driver, in a form that people can review."""
