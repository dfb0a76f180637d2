"""Grading, with no Django: the practice model, the shop, checks, the trace and the report."""
