"""All that the site holds about one learner, as one JSON document."""

import json
from collections.abc import AsyncIterator
from typing import Any

from asgiref.sync import sync_to_async
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, QuerySet

from lessons.lab.values.report import Report
from tutor.accounts.extensions import registered
from tutor.accounts.models import User


async def document(user: User) -> AsyncIterator[str]:
    """In pieces, because a long history does not belong in memory."""
    account = {
        "email": user.email,
        "pending_email": user.pending_email,
        "plan": await sync_to_async(lambda: user.current_plan.slug)(),
        "joined": user.date_joined,
    }
    yield f'{{"format": 1, "account": {_json(account)}'
    for name, rows in _sections(user).items():
        yield f',\n"{name}": ['
        separator = "\n"
        async for row in rows.aiterator(100):
            if "program" in row:
                row |= row.pop("program").as_fields()
            if "report_json" in row:
                row["report"] = _report(row.pop("report_json"))
            yield separator + _json(row)
            separator = ",\n"
        yield "]"
    yield "}\n"


def _sections(user: User) -> dict[str, QuerySet[Any, Any]]:
    def of_lessons(rows: Any, fields: str, **more: F) -> QuerySet[Any, Any]:
        values: QuerySet[Any, Any] = rows.values(*fields.split(), slug=F("lesson__slug"), **more)
        return values

    return {
        "progress": of_lessons(
            user.progress,
            "passed_at first_passed_at attempts graded_runs talks hints_open is_solution_open "
            "saw_solution",
        ),
        "projects": user.projects.values(
            "id",
            "name",
            "created_at",
            "faults",
            world_of=F("world__lesson__slug"),
            program=F("starter"),
        ),
        "drafts": of_lessons(user.drafts, "project saved_at program"),
        "snapshots": of_lessons(user.snapshots, "project created_at program"),
        "runs": of_lessons(
            user.runs.filter(is_trial=False),
            "id project created_at kind message timezone faults original replies "
            "program report_json",
            world_of=F("revision__lesson__slug"),
        ),
        "shared_runs": user.shares.values("run", "token", "created_at"),
        **{key: part(user.pk) for key, part in registered.export_parts.items()},
        "usage": user.usage.values("created_at", "kind", "state", "input_tokens", "output_tokens"),
    }


def _report(stored: str) -> object:
    try:
        return Report.from_stored(stored).model_dump(mode="json") if stored else None
    except ValueError:
        return {"damaged": stored}


def _json(value: object) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder)
