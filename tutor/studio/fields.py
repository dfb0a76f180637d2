"""Form fields for a lesson's files."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms

from lessons.catalog.folders import MAX_FILE_KIB
from lessons.lab.values.source import syntax_fault
from lessons.lab.worker.grader import tidy

Program = tuple[str, str]


class FileField(forms.CharField):
    def __init__(self, language: str = "python", **options: Any) -> None:
        widget = forms.Textarea({"data-language": language, "rows": 16, "spellcheck": "false"})
        widget.template_name = "studio/widgets/file.html"
        super().__init__(strip=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return tidy(super().to_python(value) or "")

    def validate(self, value: str) -> None:
        super().validate(value.strip())
        if len(value.encode()) > MAX_FILE_KIB * 1024:
            raise forms.ValidationError(f"This is over the limit of {MAX_FILE_KIB} KiB.")


class ParsedField(FileField):
    """Python that must parse, as a starter or a known mistake need not."""

    def validate(self, value: str) -> None:
        super().validate(value)
        if fault := syntax_fault(value):
            raise forms.ValidationError(f"{fault[0].upper()}{fault[1:]}.")


class LinesField(forms.CharField):
    def __init__(self, rows: int, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "lines"})
        super().__init__(required=False, max_length=20_000, widget=widget, **options)

    @staticmethod
    def shown(lines: list[str]) -> str:
        return "\n".join(" ".join(line.split()) for line in lines)

    def to_python(self, value: Any) -> str:
        lines = tidy(super().to_python(value) or "").split("\n")
        return "\n".join(line.strip() for line in lines if line.strip())


class ProgramsWidget(forms.Widget):
    template_name = "studio/widgets/programs.html"
    use_fieldset = True

    def format_value(self, value: Any) -> Any:
        return value or []

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Program]:
        return list(zip(data.getlist(f"{name}-name"), data.getlist(f"{name}-code"), strict=False))

    def id_for_label(self, id_: str) -> str:
        return ""


class ProgramsField(forms.Field):
    """Any number of named files."""

    def __init__(
        self, thing: str, first_line: str = "", suffixes: tuple[str, ...] = (".py",), **options: Any
    ) -> None:
        self.thing, self.suffixes = thing, suffixes
        widget = ProgramsWidget({"thing": thing, "first_line": first_line})
        super().__init__(required=False, widget=widget, **options)

    @staticmethod
    def shown(files: Mapping[str, str], folder: str) -> list[Program]:
        return [(n.removeprefix(folder), files[n]) for n in sorted(files) if n.startswith(folder)]

    def to_python(self, value: Any) -> list[Program]:
        programs: dict[str, str] = {}
        for typed, code in value or []:
            if not (typed.strip() or code.strip()):
                continue
            if not (name := typed.strip()):
                raise forms.ValidationError(f"Give each {self.thing} a name, or remove it.")
            name = name if name.endswith(self.suffixes) else f"{name}.py"
            if not re.fullmatch(r"\w[\w .,'()+-]{0,60}", name):
                raise forms.ValidationError(
                    f"“{typed}” is not a file's name. Use letters, digits, spaces, - and _."
                )
            if name.lower() in map(str.lower, programs):
                raise forms.ValidationError(f"Two files are named {name}.")
            try:
                programs[name] = FileField(required=False).clean(code)
            except forms.ValidationError as error:
                raise forms.ValidationError(f"{name}: {error.messages[0]}") from error
        return sorted(programs.items())

    def has_changed(self, initial: Any, data: Any) -> bool:
        return [(name, tidy(code)) for name, code in data] != (initial or [])
