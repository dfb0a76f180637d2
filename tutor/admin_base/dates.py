"""Dates in admin's forms: picked from a calendar, and never guessed at."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from django import forms
from django.db import models

_EARLIEST_YEAR = 1000


class DatePicker(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class DateField(forms.DateField):
    """A browser with no picker sends what was typed."""

    input_formats = ["%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"]
    default_error_messages = {"invalid": "Write a date as 2027-01-05 or as 5 January 2027."}

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value.year < _EARLIEST_YEAR:  # A picker takes a typed 27 for the year 27.
            raise forms.ValidationError(f"That is in the year {value.year}. Give all four digits.")

    def to_python(self, value: Any) -> date | None:
        if not isinstance(value, str):
            return super().to_python(value)
        text = " ".join(value.replace(",", " ").split())
        readings = sorted(_readings(text))
        if len(readings) > 1:
            one, other = (f"{day.day} {day:%B %Y}" for day in readings)
            raise forms.ValidationError(
                f"{text} could be {one} or {other}. Write the month as a word.", "ambiguous"
            )
        return readings[0] if readings else super().to_python(text)


def _readings(text: str) -> set[date]:
    """Of two numbers and a year, with the day first and with the month first."""
    days = set()
    if found := re.fullmatch(r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4})", text):
        one, other, year = map(int, found.groups())
        for month, day in ((one, other), (other, one)):
            with suppress(ValueError):
                days.add(date(year, month, day))
    return days


PICK_DATES: Any = {models.DateField: {"form_class": DateField, "widget": DatePicker}}
