from typing import Any

from django import forms
from django.conf import settings

from lessons.lab.worker.grader import find_timezone, tidy, too_large, too_large_message

TOO_LARGE = "too_large"


class ProgramField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, strip=False)

    def to_python(self, value: Any) -> str:
        code = tidy(super().to_python(value) or "")
        limits = settings.SANDBOX.limits
        if too_large(code, limits):
            raise forms.ValidationError(too_large_message(limits), TOO_LARGE)
        if "\0" in code:
            line = code.count("\n", 0, code.index("\0")) + 1
            raise forms.ValidationError(f"Line {line} holds a NUL character. Delete it.")
        return code


class CodeForm(forms.Form):
    code = ProgramField()


class DraftForm(CodeForm):
    version = forms.IntegerField(min_value=0)


class RunForm(CodeForm):
    timezone = forms.CharField(required=False, max_length=64)
    revision = forms.IntegerField(required=False, min_value=0, max_value=2**62)  # The page's.
    # With any of these, the run is not graded.
    message = forms.CharField(required=False, max_length=2000)
    live = forms.BooleanField(required=False)
    example = forms.IntegerField(required=False, min_value=0)

    def clean_live(self) -> bool:
        if self.cleaned_data["live"] and not settings.LIVE_MODEL:
            raise forms.ValidationError("This site has no real model for live runs.")
        return bool(self.cleaned_data["live"])

    def clean_timezone(self) -> str:
        # A browser may know a zone that we do not, and that should not cost the learner a run.
        return find_timezone(self.cleaned_data["timezone"]) or "UTC"
