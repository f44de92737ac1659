"""Finds commands that touch the same memory in no set order. docs/reference/races.md gives the rules."""
