"""Runs in the learner's process. The program can tamper with it, so it decides nothing."""
