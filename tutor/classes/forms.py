import re
from typing import Any

from django import forms

from lessons.lab.worker.grader import find_timezone
from tutor.accounts.models import User
from tutor.classes.models import Assignment, Classroom, teachers


class ClassroomForm(forms.ModelForm[Classroom]):
    # Typed, because a list to choose from would hold every account.
    taught_by = forms.CharField(
        label="Instructors",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Their accounts' addresses, one a line. Each that you add becomes staff, in "
        "Instructors.",
    )
    # What that field began as, so that a form left open gives back nothing that has been taken.
    taught_before = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Classroom
        fields = ["name", "timezone", "withholds_solutions", "plan"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._named = list(self.instance.instructors.all()) if self.instance.pk else []
        self._teaching = list(teachers().filter(pk__in=[user.pk for user in self._named]))
        teaching = "\n".join(sorted(user.email for user in self._teaching))
        self.initial.update(taught_by=teaching, taught_before=teaching)

    def instructors_added_and_removed(self) -> tuple[list[User], list[User]]:
        """One who has lost the role is not shown, and saving takes them out of the class."""
        sent = self.data.get("taught_before")
        shown = _addresses(sent) if sent is not None else {user.email for user in self._named}
        named = self.cleaned_data["taught_by"]
        removed = [
            user
            for user in self._named
            if user not in self._teaching or (user.email in shown and user not in named)
        ]
        return [user for user in named if user.email not in shown], removed

    def clean_timezone(self) -> str:
        if zone := find_timezone(self.cleaned_data["timezone"]):
            return zone
        raise forms.ValidationError("That is not a time zone. One is named like Europe/Madrid.")

    def clean_taught_by(self) -> list[User]:
        emails = _addresses(self.cleaned_data["taught_by"])
        users = list(User.objects.filter(email__in=emails))
        if unknown := emails - {user.email for user in users}:
            raise forms.ValidationError(
                f"No account has the address {min(unknown)}. Ask them to sign up, or add them "
                "under Users."
            )
        return users


def _addresses(text: str) -> set[str]:
    return set(re.findall(r"[^\s,;]+", text.lower()))


class AssignmentFormSet(forms.BaseInlineFormSet[Assignment, Classroom, Any]):
    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        # Rows are saved one by one, so two that swapped their lessons would collide.
        form.fields["lesson"].disabled = form.instance.pk is not None

    def clean(self) -> None:
        """Also refuses what a colleague, or a double click, has assigned since the form opened."""
        super().clean()
        if classroom := Classroom.objects.select_for_update().filter(pk=self.instance.pk).first():
            shown = [form.instance.pk for form in self.initial_forms]
            wanted = [form.cleaned_data.get("lesson") for form in self.extra_forms]
            for taken in classroom.assignments.exclude(pk__in=shown).filter(lesson__in=wanted):
                raise forms.ValidationError(f"“{taken}” is already assigned. Reload to see it.")
