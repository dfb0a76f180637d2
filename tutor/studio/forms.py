"""Forms that show a track's or a lesson's files as fields, and turn the fields back into files."""

import ast
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import tomlkit
from django import forms

from lessons.catalog.folders import MAX_FILE_KIB
from lessons.catalog.models import Lesson, Track
from lessons.lab.grader import tidy
from lessons.lab.source import LessonError, LessonManifest, TrackManifest, parse_manifest

Edited = TypeVar("Edited", Track, Lesson)


class FileField(forms.CharField):
    def __init__(self, *, required: bool = True, help_text: str = "", rows: int = 24) -> None:
        attributes = {"class": "source", "rows": rows, "spellcheck": "false"}
        super().__init__(
            required=required,
            help_text=help_text,
            strip=False,
            widget=forms.Textarea(attributes),
        )

    def to_python(self, value: Any) -> str:
        text = tidy(super().to_python(value) or "")
        if len(text.encode()) > MAX_FILE_KIB * 1024:
            raise forms.ValidationError(f"This is over the limit of {MAX_FILE_KIB} KiB.")
        return text


class PythonField(FileField):
    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            ast.parse(value)  # Parsed only: staff code runs nowhere but in the sandbox.
        except SyntaxError as error:
            raise forms.ValidationError(f"Line {error.lineno}: {error.msg}.") from error
        except (ValueError, RecursionError, MemoryError) as error:
            raise forms.ValidationError("Python cannot read this.") from error


class FilesForm(forms.ModelForm[Edited]):
    manifest_name: ClassVar[str]
    manifest_type: ClassVar[type[TrackManifest | LessonManifest]]
    file_fields: ClassVar[Mapping[str, str]]

    class Media:
        css = {"all": ["css/studio.css"]}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.edited_files: dict[str, str] = dict(self.instance.files) if self.instance.pk else {}
        for field, name in self.file_fields.items():
            self.initial[field] = self.edited_files.get(name, "")

    def manifest_values(self) -> dict[str, object]:
        return {key: self.cleaned_data[key] for key in ("title", "summary", "order")}

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        files = self.edited_files
        for field, name in self.file_fields.items():
            if self.cleaned_data[field] or name in files:
                files[name] = self.cleaned_data[field]
        # Only what changed is rewritten, so the file keeps its comments and its other keys.
        manifest = tomlkit.parse(files.get(self.manifest_name, ""))
        manifest.update({k: v for k, v in self.manifest_values().items() if manifest.get(k) != v})
        files[self.manifest_name] = manifest.as_string()
        try:
            parse_manifest(self.manifest_type, self.manifest_name, files[self.manifest_name])
        except LessonError as error:
            raise forms.ValidationError(str(error)) from error


class TrackForm(FilesForm[Track]):
    shop = FileField(required=False, help_text="The SQL that makes each run's fresh shop.db.")
    model = PythonField(required=False, help_text="Lessons import this as track.model.")
    checks = PythonField(required=False, help_text="Lessons import this as track.checks.")

    manifest_name = "track.toml"
    manifest_type = TrackManifest
    file_fields = {"shop": "shop.sql", "model": "model.py", "checks": "checks.py"}

    class Meta:
        model = Track
        fields = ["slug", "title", "summary", "order"]


class LessonForm(FilesForm[Lesson]):
    page = FileField(help_text="Markdown.")
    hints = FileField(
        required=False, rows=6, help_text="One a line, from a nudge to the most help."
    )
    starter = FileField()
    solution = PythonField()
    checks = PythonField()
    model = PythonField(help_text="How the practice model replies.")

    manifest_name = "lesson.toml"
    manifest_type = LessonManifest
    file_fields = {
        "page": "lesson.md",
        "starter": "starter.py",
        "solution": "solution.py",
        "checks": "checks.py",
        "model": "model.py",
    }

    class Meta:
        model = Lesson
        fields = ["track", "slug", "title", "summary", "order", "is_listed"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["hints"] = "\n".join(self.instance.source.manifest.hints)

    def manifest_values(self) -> dict[str, object]:
        hints = [line.strip() for line in self.cleaned_data["hints"].split("\n") if line.strip()]
        return {**super().manifest_values(), "hints": hints}
