"""The tutor's tools. They only read, and only what the learner can see too."""

import json

from pydantic_ai import FunctionToolset, RunContext

from lessons.lab.terminal import step_lines
from tutor.chat.context import Context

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
async def read_shop(run: RunContext[Context], table: str) -> str:
    """A table of shop.db as the last run left it, with the rows that it changed marked."""
    tables = {each.name: each for each in run.deps.report.shop} if run.deps.report else {}
    if table not in tables:
        return _result({"error": "There is no such table.", "tables": list(tables)})
    return tables[table].model_dump_json(exclude_defaults=True)[:_RESULT_CHARS]


@toolset.tool
async def search_course(run: RunContext[Context], keywords: str) -> str:
    """The passages of the course that best match a few English keywords."""
    passages = run.deps.course.search(keywords, near=run.deps.slug)
    return _result([{"link": f"/lessons/{each.slug}/", "text": each.text} for each in passages])


def _result(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)[:_RESULT_CHARS]
