"""Compares two runs: read each, pair what they did, judge the changes, show them."""
