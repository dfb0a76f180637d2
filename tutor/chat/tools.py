"""The tutor's tools. They only read, and only what the learner can see too."""

import json
from itertools import islice

from pydantic_ai import FunctionToolset, RunContext

from lessons.lab.worker.terminal import step_lines
from tutor.chat.context import Context
from tutor.chat.quoting import quote

_RESULT_CHARS = 6000

toolset = FunctionToolset[Context]()


@toolset.tool
async def read_trace(run: RunContext[Context], step: int | None = None) -> str:
    """The steps of the learner's last run. Give a step's number for that one step in full."""
    trace = run.deps.report.trace if run.deps.report else []
    if step is not None and 1 <= step <= len(trace):
        return trace[step - 1].model_dump_json()[:_RESULT_CHARS]
    return _result({n: " ".join(step_lines(each))[:300] for n, each in enumerate(trace, 1)})


@toolset.tool
async def read_table(run: RunContext[Context], table: str) -> str:
    """A database's table as the last run left it, with the rows that it changed marked."""
    views = run.deps.report.databases if run.deps.report else []
    tables = {
        each.name if view is views[0] else f"{view.name}:{each.name}": each
        for view in views
        for each in view.tables
    }
    if table not in tables:
        return _result({"error": "There is no such table.", "tables": list(tables)})
    return tables[table].model_dump_json(exclude_defaults=True)[:_RESULT_CHARS]


@toolset.tool
def search_course(run: RunContext[Context], keywords: str) -> str:
    """The glossary's entries and the course's passages that best match a few English keywords."""
    hits = run.deps.course.search(keywords, near=run.deps.slug).hits
    quotes = (quote(hit.text, run.deps) for hit in hits[:10])
    return _result(list(islice(filter(None, quotes), 3)))


def _result(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)[:_RESULT_CHARS]
