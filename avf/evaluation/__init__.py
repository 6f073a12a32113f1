"""Splits, metrics and intervals, shared by all studies."""
