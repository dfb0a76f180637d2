"""Answers a question about any SQLite database."""

import sqlite3
import sys
from contextlib import suppress

import openai
import reader
import toolbox

MAX_REQUESTS = 10
INSTRUCTIONS = (
    "You are a data analyst. Answer from the results of SQLite queries, and never guess. "
    "If a query fails, mend it. Tables whose names begin with private_ cannot be read."
)

client = openai.OpenAI(timeout=20)


def run_agent(database, question, queries):
    """The model's answer, or None if it gave none in time."""
    messages = [
        {"role": "system", "content": f"{INSTRUCTIONS}\n\n{reader.schema_of(database)}"},
        {"role": "user", "content": question},
    ]
    for _ in range(MAX_REQUESTS):
        response = client.chat.completions.create(
            model="gpt-5.4-mini", messages=messages, tools=toolbox.DEFINITIONS
        )
        reply = response.choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply)
        for call in reply.tool_calls:
            result = toolbox.run_tool(database, call.function, queries)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None


def ask(database, question):
    queries = []
    with suppress(openai.APIError, sqlite3.Error):
        text = run_agent(database, question, queries)
        if text and queries:
            return {"answered": True, "text": text, "queries": queries}
    return {"answered": False, "text": "I could not answer that from the data.", "queries": queries}


if __name__ == "__main__":
    print(ask("bikes.db", " ".join(sys.argv[1:]) or "Which station has the most rides?")["text"])
