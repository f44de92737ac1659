"""Tells from a kernel's source what it does with the memory that its pointer arguments name."""
