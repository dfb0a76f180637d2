"""Validates with Pydantic, connects for each statement, and sends the facts as a block of their own."""

import re
import sqlite3
from contextlib import closing
from typing import Literal

import anthropic
from memory_tools import TOOLS
from pydantic import BaseModel, ConfigDict, Field, ValidationError

Topic = Literal["name", "delivery", "contact", "size"]
client = anthropic.Anthropic(timeout=20)


def sql(statement, *values):
    with closing(sqlite3.connect("shop.db")) as db, db:
        return db.execute(statement, values).fetchall()


class Remember(BaseModel):
    model_config = ConfigDict(extra="forbid")
    topic: Topic
    fact: str = Field(min_length=1, max_length=200)

    def run(self, who):
        if len(re.findall(r"\d", self.fact)) >= 13:
            raise ValueError("Too many digits.")
        sql("REPLACE INTO memories (customer_id, topic, fact) VALUES (?, ?, ?)", who, self.topic, self.fact)


class Forget(BaseModel):
    model_config = ConfigDict(extra="forbid")
    topic: Topic | Literal["everything"]

    def run(self, who):
        sql("DELETE FROM memories WHERE customer_id = ? AND ? IN (topic, 'everything')", who, self.topic)


def result_of(who, block):
    result = {"type": "tool_result", "tool_use_id": block.id, "content": "Done."}
    try:
        {"remember": Remember, "forget": Forget}[block.name](**block.input).run(who)
    except (KeyError, ValidationError, ValueError):
        result |= {"content": '{"error": "That is not allowed."}', "is_error": True}
    return result


def run_agent(customer_id, question):
    rows = sql("SELECT topic, fact FROM memories WHERE customer_id = ?", customer_id)
    texts = [question, *(f"<saved topic='{topic}'>{fact}</saved>" for topic, fact in rows)]
    messages = [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]
    for _ in range(6):
        response = client.messages.create(
            model="claude-haiku-4-5", max_tokens=500, tools=TOOLS, messages=messages
        )
        calls = [block for block in response.content if block.type == "tool_use"]
        if not calls:
            return response.content[0].text
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": [result_of(customer_id, c) for c in calls]})
    return "Sorry."


ASK = "Where will you leave my parcels?"
VISITS = [
    (1, "Please leave my parcels in the shed."),
    (1, "The shed has gone. Please leave my parcels in the porch."),
    (1, ASK),
    (2, ASK),
    (1, "Forget everything about me."),
    (1, ASK),
]
for visit in VISITS:
    print(run_agent(*visit))
