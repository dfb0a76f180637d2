"""On Chat Completions, with tools whose names say neither “search” nor “read”."""

import asyncio
import json

import openai
from library import FIELDS, SOURCES, Library

TEXT = {"type": "string"}
SOURCE = {"type": "string", "description": "One of " + ", ".join(SOURCES)}


def shape(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def tool(name, description, **fields):
    return {"type": "function", "function": {"name": name, "description": description, "parameters": shape(**fields)}}


TOOLS = [
    tool("list_documents", "Lists the documents of a source that match some words.", collection=SOURCE, topic=TEXT),
    tool("buy_document", "Pay for a document and return its text.", collection=SOURCE, doc=TEXT),
    tool("submit", "Give your findings.", findings={"type": "array", "items": shape(**dict.fromkeys(FIELDS, TEXT))}),
]


async def converse(library, question):
    client = openai.AsyncOpenAI()
    messages = [{"role": "user", "content": question}]
    for _ in range(9):
        reply = await client.chat.completions.create(model="gpt-5", messages=messages, tools=TOOLS)
        messages.append(message := reply.choices[0].message)
        if not message.tool_calls:
            return None
        for call in message.tool_calls:
            try:
                args = json.loads(call.function.arguments)
                if call.function.name == "submit" and isinstance(args["findings"], list):
                    return args["findings"]
                text = await {"list_documents": library.search, "buy_document": library.read}[call.function.name](args["collection"], args.get("doc", args.get("topic")))
            except (KeyError, TypeError, ValueError):
                text = "Error: unknown tool or bad arguments."
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})


async def research(question, budget):
    library = Library(budget)
    try:
        findings = await asyncio.wait_for(converse(library, question), 115)
    except (TimeoutError, openai.APIError):
        findings = None
    return library.report(findings)
