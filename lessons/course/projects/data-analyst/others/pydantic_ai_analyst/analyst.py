"""The agent and its tools."""

import sqlite3

from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext
from reader import Reader


class Finding(BaseModel):
    summary: str


agent = Agent(
    "anthropic:claude-haiku-4-5",
    deps_type=Reader,
    output_type=Finding,
    instructions="Explore the database, and answer the question from it.",
    model_settings={"timeout": 30},
    retries=4,
)


@agent.output_validator
def has_evidence(ctx: RunContext[Reader], finding: Finding) -> Finding:
    if not ctx.deps.ran:
        raise ModelRetry("Run a query before you answer.")
    return finding


@agent.tool
def list_tables(ctx: RunContext[Reader]) -> list[str]:
    """The names of the tables."""
    return list(ctx.deps.columns)


@agent.tool
def describe_table(ctx: RunContext[Reader], name: str) -> dict:
    """A table's columns, and its first rows."""
    if name not in ctx.deps.columns:
        return {"error": "No such table."}
    quoted = name.replace('"', '""')
    sample = ctx.deps.read(f'SELECT * FROM "{quoted}"', 3)["data"]
    return {"columns": ctx.deps.columns[name], "sample": sample}


@agent.tool
def fetch(ctx: RunContext[Reader], statement: str, max_rows: int = 20) -> dict:
    """Read from the database.

    Args:
        statement: What to read, in SQLite's dialect.
        max_rows: How many rows to give, up to 50.
    """
    try:
        result = ctx.deps.read(statement, max(1, min(max_rows, 50)))
    except sqlite3.Error as error:
        raise ModelRetry(str(error)) from error
    ctx.deps.ran.append(statement)
    return result
