"""Runs untrusted Python quickly: a warm fork server, and the isolation around its children."""
