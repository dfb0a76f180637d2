"""Runs outside the sandbox, in a worker or a command: sends a job, and relays live calls."""
