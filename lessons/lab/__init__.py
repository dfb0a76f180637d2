"""Grading, with no Django. Each folder is named for the process that its code runs in."""
