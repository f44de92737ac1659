"""Finds commands that touch the same memory in no set order. docs/reference/baselines.md gives the rules."""
