"""What the model may ask for. The database comes from the caller, and never from an argument."""

import sqlite3

from pydantic import BaseModel, ValidationError
from reader import run_query


class Query(BaseModel):
    sql: str


DEFINITIONS = [
    {
        "type": "function",
        "function": {
            "name": "run_query",
            "description": "Run one SELECT. Gives the columns' names, and then a row on each line.",
            "parameters": Query.model_json_schema(),
        },
    }
]


def run_tool(database, call, queries):
    """The text for the model. A query that runs is added to `queries`."""
    if call.name != "run_query":
        return f"Error: there is no tool {call.name}."
    try:
        sql = Query.model_validate_json(call.arguments).sql
        result = run_query(database, sql)
    except (ValidationError, sqlite3.Error) as error:
        return f"Error: {error}"
    queries.append(sql)
    return result
