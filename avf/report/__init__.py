"""Figures, tables and the page."""

from avf.pipeline import WORK

FINDINGS = f"{WORK}/findings.txt"  # for the terminal
