import json
from typing import Any

from django.db import models
from pydantic import JsonValue

from lessons.lab.values.program import Program


class ProgramField(models.Field[Program, Program]):
    """A JSON object from path to text. It is stored as text, which is all that queries measure."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Program | None:
        return self.to_python(value)

    def to_python(self, value: Any) -> Program | None:
        return Program.from_stored(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Program | None) -> str | None:
        return None if value is None else value.to_json()

    def value_to_string(self, obj: models.Model) -> str:
        return self.value_from_object(obj).to_json()


class RepliesField(models.Field[list[JsonValue], list[JsonValue]]):
    """A JSON list, stored as text: PostgreSQL's own JSON would reorder a call's arguments."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return self.to_python(value)

    def to_python(self, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    def get_prep_value(self, value: list[JsonValue] | None) -> str | None:
        return None if value is None else json.dumps(value)

    def value_to_string(self, obj: models.Model) -> str:
        return json.dumps(self.value_from_object(obj))
