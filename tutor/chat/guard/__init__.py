"""Holds back code that would do the assignment. It stands outside the prompt. See docs/tutor.md."""
