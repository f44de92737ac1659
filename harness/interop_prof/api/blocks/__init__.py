"""Profiles blocks of code in this process, as a notebook needs."""
