"""Splits, metrics and intervals, shared by both studies."""
