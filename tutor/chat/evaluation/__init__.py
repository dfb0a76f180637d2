"""Measuring the tutor: `manage.py eval_tutor`. See docs/tutor.md."""
