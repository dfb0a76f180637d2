"""Forms that show a track's or a lesson's files as fields, and turn the fields back into files."""

import hashlib
import tomllib
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar, cast

from django import forms

from lessons.catalog.exporting import restated
from lessons.catalog.folders import SUFFIXES, TEMPLATE, find_lesson
from lessons.catalog.models import FormerSlug, Lesson, Track
from lessons.lab.values.differences import Line, file_differences
from lessons.lab.values.harmless import HARMLESS_FILE, parse_reasons
from lessons.lab.values.manifests import (
    FORMAT,
    MAX_MODEL_CALLS,
    MAX_ORDER,
    MAX_WINDOW,
    LessonError,
    TrackManifest,
    parse_manifest,
)
from lessons.lab.values.mistakes import MISTAKES_FILE, parse_entries
from lessons.lab.values.program import MAIN
from lessons.lab.values.source import WORLD_FOLDERS, LessonSource, is_examiners_code, syntax_fault
from tutor.studio.fields import (
    FileField,
    FilesField,
    LinesField,
    NamedFile,
    ParsedField,
    TomlField,
)

Edited = TypeVar("Edited", Track, Lesson)


class FilesForm(forms.ModelForm[Edited]):
    manifest_name: ClassVar[str]
    file_fields: Mapping[str, str]
    place_fields: ClassVar[list[str]]
    initial: dict[str, Any]

    # What the editor began from, so that nobody saves over a colleague's work unawares.
    version = forms.CharField(required=False, widget=forms.HiddenInput)
    summary = forms.CharField(
        required=False, max_length=2000, widget=forms.Textarea({"rows": 2, "class": "lines"})
    )
    order = forms.IntegerField(
        required=False, min_value=0, max_value=MAX_ORDER, help_text="Leave empty to put it last."
    )

    def begin_with(self, files: Mapping[str, str]) -> None:
        self.files_before = dict(files)
        self.edited_files = dict(files)
        self.their_changes: dict[str, list[Line]] = {}
        self.initial |= {field: files.get(name, "") for field, name in self.file_fields.items()}
        for field, name in self.file_fields.items():
            self.fields[field].help_text = f"{name}. {self.fields[field].help_text}"
        place = [self.initial.get(field) for field in self.place_fields]
        state = repr((sorted(files.items()), place)).encode()
        self.initial["version"] = hashlib.sha256(state).hexdigest()

    def show_files(self, field: str, files: list[NamedFile]) -> None:
        self.initial[field] = files
        cast(FilesField, self.fields[field]).known = dict(files)

    def manifest_values(self) -> dict[str, object]:
        return {key: self.cleaned_data[key] for key in ("title", "summary")}

    def complete_files(self) -> None:
        """Add what the fields for single files do not hold, and raise LessonError at a fault."""

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        files = self.edited_files
        for field, name in self.file_fields.items():
            if self.cleaned_data[field].strip():
                files[name] = self.cleaned_data[field]
            elif field in self.changed_data:
                files.pop(name, None)
        manifest = files[self.manifest_name]
        stated = {"summary": "", **tomllib.loads(manifest)}
        files[self.manifest_name] = restated(manifest, stated, self.manifest_values())
        try:
            self.complete_files()
        except LessonError as error:
            raise forms.ValidationError(str(error)) from error
        if self.instance.pk and self.cleaned_data["version"] != self.initial["version"]:
            self._warn_of_conflict()

    def _warn_of_conflict(self) -> None:
        self.their_changes = file_differences(self.files_before, self.edited_files)
        for field in set(self.place_fields) & set(self.changed_data):
            self.their_changes[str(self[field].label)] = [
                Line("removed", str(self.initial[field])),
                Line("added", str(self[field].value())),
            ]
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["version"] = self.initial["version"]
        raise forms.ValidationError(
            "Someone else saved this while you were editing, so nothing has been saved. Your text "
            "is still here. Bring their changes into it, or save again to replace them."
        )


class TrackForm(FilesForm[Track]):
    assumes = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2, "class": "lines"}),
        help_text="A sentence: what someone who starts here should know already.",
    )
    after = LinesField(3, label="Builds on", help_text="The slugs of other tracks, one a line.")
    shop = FileField(
        "sql", required=False, label="Shop data", help_text="SQL that makes each run's shop.db."
    )
    model = ParsedField(required=False, help_text="Lessons import this as track.model.")
    checks = ParsedField(required=False, help_text="Lessons import this as track.checks.")
    other_files = FilesField(
        "file",
        help_text="Lessons import tools.py as track.tools. Files named world/… and services/… "
        "are part of their world.",
    )

    manifest_name = "track.toml"
    file_fields = {"shop": "shop.sql", "model": "model.py", "checks": "checks.py"}
    place_fields = ["title", "summary", "order", "assumes", "after"]

    class Meta:
        model = Track
        fields = ["title", "slug", "summary", "order", "assumes", "after"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["after"] = LinesField.shown(self.instance.after)
        self.begin_with(self.instance.files or {"track.toml": f"format = {FORMAT}\n"})
        self._own_fields = {self.manifest_name, *self.file_fields.values()}
        others = {n: text for n, text in self.files_before.items() if n not in self._own_fields}
        self.show_files("other_files", FilesField.shown(others, ""))

    def clean_after(self) -> list[str]:
        """A slug that its folder gave may stay, though no track has it."""
        slugs = list(dict.fromkeys(self.cleaned_data["after"].replace(",", " ").split()))
        others = list(Track.objects.exclude(pk=self.instance.pk).values_list("slug", flat=True))
        for slug in slugs:
            if slug not in (*others, *self.instance.after):
                choices = f" Choose from: {', '.join(others)}." if others else ""
                raise forms.ValidationError(f"No other track has the slug “{slug}”.{choices}")
        return slugs

    def clean_other_files(self) -> dict[str, str]:
        others = dict(self.cleaned_data["other_files"])
        for name, text in others.items():
            if name in self._own_fields:
                raise forms.ValidationError(f"{name} has a field of its own. Choose another name.")
            folder, slash, _ = name.partition("/")
            if folder not in WORLD_FOLDERS if slash else not name.endswith(SUFFIXES):
                raise forms.ValidationError(
                    f"{name}: a track has {', '.join(SUFFIXES)} files, and world/ and services/."
                )
            if is_examiners_code(name) and (fault := syntax_fault(text)):
                raise forms.ValidationError(f"{name}: {fault}")
        return others

    def complete_files(self) -> None:
        files, others = self.edited_files, self.cleaned_data["other_files"]
        self.edited_files = {n: text for n, text in files.items() if n in self._own_fields} | others
        parse_manifest(TrackManifest, self.manifest_name, files[self.manifest_name])
        LessonSource.of({}, self.edited_files).validate_what_it_supplies()


class LessonForm(FilesForm[Lesson]):
    page = FileField("markdown", help_text="Markdown. Begin headings at ##.")
    hints = LinesField(5, help_text="One a line, from a nudge to the most help.")
    messages = LinesField(
        3,
        label="Messages to suggest",
        help_text="One a line. With any, learners can talk to their agent, through sys.argv[1].",
    )
    starter = FileField(
        required=False, help_text="What the learner's editor begins with. It must fail."
    )
    solution = ParsedField(help_text="It must pass.")
    checks = ParsedField(help_text="They run in order, up to the first that fails.")
    model = ParsedField(label="Practice model", help_text="reply(chat) plays the language model.")
    mistake_edits = TomlField(
        parse_entries,
        label="Known mistakes",
        help_text="Each is a [name], the words to expect in its message, and edits of the "
        'solution: edits = [{ find = "…", replace = "…" }]. An edit can name a file.',
    )
    mistakes = FilesField(
        "mistake",
        first_line="# expect: ",
        are_programs=True,
        label="Mistakes as whole programs",
        help_text="Each must fail with the words that follow “# expect:” on its first line.",
    )
    others = FilesField(
        "right program",
        are_programs=True,
        label="Other right programs",
        help_text="Each must pass. For one of several files, name them split/main.py and so on.",
    )
    harmless = TomlField(
        parse_reasons,
        label="Harmless mutants",
        help_text="Those that may pass, and why. The Mutants tab writes this for you.",
    )
    starter_files = FilesField("starter file", label="Starter's other files")
    solution_files = FilesField("solution file", label="Solution's other files")
    given = FilesField(
        "read-only file", label="Read-only files", help_text="They stand beside every program."
    )
    add_files = forms.NullBooleanField(
        required=False,
        label="Learners add files",
        widget=forms.Select(
            choices=[("", "If the starter has several"), (True, "Yes"), (False, "No")]
        ),
        help_text="Whether the editor lets them add, rename and delete files.",
    )
    world = FilesField(
        "world file",
        help_text="library.sql makes library.db. Any other file is put in the program's folder.",
    )
    services = FilesField(
        "service", help_text="weather.py has answer(request, state), and is served at WEATHER_URL."
    )
    shop = FileField(
        "sql", required=False, label="Shop data", help_text="SQL to use in place of the track's."
    )
    keeps = LinesField(2, label="Files to keep", help_text="One a line: files the program writes.")
    model_calls = forms.IntegerField(
        required=False, min_value=1, max_value=MAX_MODEL_CALLS, help_text="Raises the usual limit."
    )
    simulated_clock = forms.BooleanField(
        required=False, help_text="Sleeps, timeouts and the model's latency take no real time."
    )
    context_window = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_WINDOW,
        help_text="The most tokens that the practice model reads in one request.",
    )

    manifest_name = "lesson.toml"
    file_fields = {
        "page": "lesson.md",
        "starter": "starter.py",
        "solution": "solution.py",
        "checks": "checks.py",
        "model": "model.py",
        "shop": "shop.sql",
        "mistake_edits": MISTAKES_FILE,
        "harmless": HARMLESS_FILE,
    }
    place_fields = ["track", "slug", "order", "is_listed"]
    original: Lesson | None = None  # What a new lesson is a copy of.
    _LISTS = ("hints", "messages", "keeps")
    _SINGLE_VALUES = ("add_files", "simulated_clock", "context_window")
    _FOLDERS = ("mistakes", "others", "given", *WORLD_FOLDERS)
    _PROGRAMS = ("starter", "solution")

    class Meta:
        model = Lesson
        fields = ["title", "slug", "track", "summary", "order", "is_listed"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        original = self.instance if self.instance.pk else self.original
        self.source = source = original.latest.source if original else find_lesson(str(TEMPLATE))
        paths = {name: source.path_of(name) for name in self._PROGRAMS}
        mains = {name: path + MAIN for name, path in paths.items() if path.endswith("/")}
        self.file_fields = {**self.file_fields, **mains}
        self.begin_with(source.own_files)
        for name in self._PROGRAMS:
            self.show_files(f"{name}_files", list(getattr(source, name).items())[1:])
        for name in self._FOLDERS:
            self.show_files(name, FilesField.shown(source.files, f"{name}/"))
        manifest = source.manifest
        self.initial |= {key: LinesField.shown(getattr(manifest, key)) for key in self._LISTS}
        self.initial |= {"summary": manifest.summary, "model_calls": manifest.limits.model_calls}
        self.initial |= {key: getattr(manifest, key) for key in self._SINGLE_VALUES}
        if self.instance.pk:
            self.initial["title"] = manifest.title
        elif original:
            self.initial["track"] = original.track_id

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        if former := FormerSlug.objects.filter(slug=slug).exclude(lesson=self.instance.pk).first():
            raise forms.ValidationError(f"Old links to “{former.lesson}” still use this slug.")
        return slug

    def clean_mistakes(self) -> list[NamedFile]:
        mistakes: list[NamedFile] = self.cleaned_data["mistakes"]
        try:
            _ = LessonSource({f"mistakes/{name}": code for name, code in mistakes}).whole_mistakes
        except LessonError as error:
            raise forms.ValidationError(str(error)) from error
        return mistakes

    def clean_solution_files(self) -> list[NamedFile]:
        return _parsing(self.cleaned_data["solution_files"])

    def clean_services(self) -> list[NamedFile]:
        return _parsing(self.cleaned_data["services"])

    def manifest_values(self) -> dict[str, object]:
        values, changed = super().manifest_values(), self.changed_data
        for key in set(self._LISTS) & set(changed):
            values[key] = [line for line in self.cleaned_data[key].split("\n") if line]
        if "model_calls" in changed:
            calls = self.cleaned_data["model_calls"]
            values["limits"] = {"model_calls": calls} if calls else {}
        for key in set(self._SINGLE_VALUES) & set(changed):
            values[key] = self.cleaned_data[key]
        return values

    def complete_files(self) -> None:
        files = {name: text for name, text in self.edited_files.items() if "/" not in name}
        for folder in self._FOLDERS:
            files |= {f"{folder}/{name}": code for name, code in self.cleaned_data[folder]}
        for name in self._PROGRAMS:
            more = dict(self.cleaned_data[f"{name}_files"])
            if MAIN in more:
                raise LessonError(f"The {name}'s {MAIN} has a field of its own, above.")
            was_alone_in_a_folder = (
                "/" in self.file_fields[name] and not self.initial[f"{name}_files"]
            )
            files.pop(f"{name}.py", None)
            if more or was_alone_in_a_folder:
                more[MAIN] = self.cleaned_data[name]
                files |= {f"{name}/{file}": text for file, text in more.items()}
            else:
                files[f"{name}.py"] = self.cleaned_data[name]
        self.edited_files = files
        LessonSource(files).validate()


def _parsing(files: list[NamedFile]) -> list[NamedFile]:
    for name, text in files:
        if name.endswith(".py") and (fault := syntax_fault(text)):
            raise forms.ValidationError(f"{name}: {fault}")
    return files
