"""The glossary's entries, their file, and finding their terms in a page."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated

import tomlkit
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from lessons.lab.values.manifests import FORMAT, SLUG, LessonError, Text, Title, parse_toml

FILE = "glossary.toml"


class Entry(BaseModel):
    """A spelling in backticks is a name in code. Any other is words of prose."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    slug: Annotated[str, StringConstraints(pattern=SLUG)]
    term: Title
    also: tuple[Title, ...] = ()
    lesson: Text = ""
    text: Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1)]
    # Ways of asking for it that do not name it. Only the search reads these.
    questions: tuple[Title, ...] = ()
    example: Text = ""

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.term, *self.also)

    @property
    def letter(self) -> str:
        """The one that it is filed under."""
        first = _for_sorting(self.term)[:1].upper()
        return first if first.isalpha() else "#"


def key(spelling: str) -> str:
    """Two spellings with one key are the same."""
    return " ".join(spelling.casefold().replace("()`", "`").split())


def read(text: str) -> list[Entry]:
    tables = parse_toml(FILE, text)
    if tables.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise LessonError(f"{FILE}: this release reads format {FORMAT}, so upgrade Agent Tutor")
    entries = [_entry(slug, fields) for slug, fields in tables.items() if slug != "format"]
    owners: dict[str, str] = {}
    for entry in entries:
        for spelling in entry.spellings:
            if (other := owners.setdefault(key(spelling), entry.slug)) != entry.slug:
                raise LessonError(f"{FILE}: [{entry.slug}] and [{other}] both have {spelling}")
    return entries


def _entry(slug: str, fields: object) -> Entry:
    if not isinstance(fields, dict):
        raise LessonError(f"{FILE}: {slug} must stand under an entry's [name]")
    try:
        return Entry.model_validate({**fields, "slug": slug})
    except ValidationError as error:
        fault = error.errors()[0]
        raise LessonError(f"{FILE}: [{slug}]: {fault['loc'][0]}: {fault['msg']}") from error


def write(entries: Iterable[Entry]) -> str:
    document = tomlkit.document().add("format", tomlkit.item(FORMAT))
    for entry in sorted(entries, key=lambda entry: entry.slug):
        fields = entry.model_dump(mode="json", exclude={"slug"}, exclude_defaults=True)
        if entry.questions:
            fields["questions"] = tomlkit.item(list(entry.questions)).multiline(True)
        if entry.example:
            fields["example"] = tomlkit.string(entry.example, multiline=True)
        document.add(entry.slug, tomlkit.item(fields))
    return document.as_string()


class Glossary:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = sorted(entries, key=lambda entry: _for_sorting(entry.term))
        self._by_key: Mapping[str, Entry] = {
            key(spelling): entry for entry in self.entries for spelling in entry.spellings
        }

    def for_code(self, code: str) -> Entry | None:
        """By the whole of a code span, or else by the name that it calls or sets."""
        name = re.match(r"(@?[\w.]+)(?:\(|=|\[)", code)
        return self._by_key.get(key(f"`{code}`")) or (
            name and self._by_key.get(key(f"`{name[1]}`"))
        )

    def in_prose(self, text: str) -> Iterator[tuple[re.Match[str], Entry]]:
        for found in self._prose.finditer(text):
            if entry := self._by_key.get(key(found[1])):
                yield found, entry

    @cached_property
    def _prose(self) -> re.Pattern[str]:
        plain = sorted((each for each in self._by_key if "`" not in each), key=len, reverse=True)
        choices = "|".join(re.escape(each).replace(r"\ ", r"\s+") for each in plain) or "(?!)"
        return re.compile(rf"(?<![\w-])({choices})(?:e?s)?(?![\w-])", re.IGNORECASE)


def _for_sorting(term: str) -> str:
    return term.casefold().lstrip("`@.\\")
