"""A search for each source, and a read that takes a source and an id which the model must join."""

import asyncio
import json

import anthropic
from library import SOURCES, Library


def tool(name, description, **fields):
    properties = {k: {"type": "string", "description": v} for k, v in fields.items()}
    schema = {"type": "object", "properties": properties, "required": list(fields)}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    *(tool(f"lookup_in_{s}", f"Look up documents in the {s} by keyword. Free.", keywords="What to look for") for s in SOURCES),
    tool("fetch", "Get the full text of a search hit. Costs money.", ref="The source and the id, as in archive/doc-1"),
    tool(
        "note_fact",
        "Record one finding from a document that you have read. Call it once for each fact.",
        subject="What the fact is about", value="The fact", source_name="Which source", doc_id="The id of the document", quotation="The exact words",
    ),
    tool("done", "Call this when every finding is recorded."),
]
NAMES = {"subject": "topic", "value": "value", "source_name": "source", "doc_id": "document", "quotation": "quote"}


async def run(library, notes, name, args):
    if name == "fetch" and isinstance(args.get("ref"), str):
        source, _, id = args["ref"].partition("/")
        return f"<document>\n{await library.read(source, id)}\n</document>"
    if name == "note_fact":
        notes.append({ours: args.get(theirs) for theirs, ours in NAMES.items()})
        return "Noted."
    if name.startswith("lookup_in_"):
        text = await library.search(name.removeprefix("lookup_in_"), args.get("keywords"))
        try:
            return "\n".join(f"- {d['title']} (id: {d['id']})" for d in json.loads(text)["documents"]) or "No hits."
        except ValueError:
            return text
    return "Error: unknown tool or bad arguments."


async def converse(library, question):
    client, notes = anthropic.AsyncAnthropic(), []
    messages = [{"role": "user", "content": f"The editor asks: {question}"}]
    for _ in range(10):
        reply = await client.messages.create(model="claude-sonnet-4-5", max_tokens=1000, messages=messages, tools=TOOLS)
        calls = [b for b in reply.content if b.type == "tool_use"]
        texts = await asyncio.gather(*(run(library, notes, c.name, c.input) for c in calls))
        if any(c.name == "done" for c in calls):
            return notes
        if not calls:
            return notes or None
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": t} for c, t in zip(calls, texts)]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


def research(question, budget):
    library = Library(budget)
    try:
        findings = asyncio.run(asyncio.wait_for(converse(library, question), 115))
    except (TimeoutError, anthropic.APIError):
        findings = None
    return library.report(findings)
