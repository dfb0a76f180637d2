"""Stubs of the installed libraries, from which the browser's editor learns their names."""
