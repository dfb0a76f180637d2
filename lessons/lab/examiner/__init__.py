"""Runs in the sandbox, beside the learner's process, and trusts nothing that comes from it."""
