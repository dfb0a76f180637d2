"""Five tools that the model can tell apart only by their descriptions and parameters."""

import anthropic
from workspace import Workspace, cut


def tool(name, description, *args):
    schema = {"type": "object", "properties": {a: {"type": "string"} for a in args}, "required": list(args)}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    tool("repo_map", "Gives the name of every file."),
    tool("fetch", "Returns what is in a file.", "target"),
    tool("scan", "Scans every file for a literal and returns the lines.", "literal"),
    tool("rewrite_snippet", "Replace one text in a file with another.", "file_path", "target", "replacement"),
    tool("check", "Check whether the tests pass."),
]


def call(ws, name, args):
    if name == "repo_map":
        return "\n".join(ws.names())
    if name == "fetch":
        return ws.read(args["target"]) or "(empty)"
    if name == "scan":
        return "\n".join(f"{p}:{n}: {line}" for p, n, line in ws.matches(args["literal"])) or "No match."
    if name == "rewrite_snippet":
        ws.replace(args["file_path"], args["target"], args["replacement"])
        return "Done."
    if name == "check":
        passed, failures = ws.test()
        return "All tests pass." if passed else "FAILED\n" + "\n".join(failures)
    raise ValueError("No such tool.")


def fix(folder, task):
    ws = Workspace(folder)
    client = anthropic.Anthropic(timeout=30)
    messages, seen = [{"role": "user", "content": task}], []
    for _ in range(14):
        try:
            reply = client.messages.create(model="claude-sonnet-4-5", max_tokens=2000, system="Mend the bug.", tools=TOOLS, messages=messages)
        except anthropic.APIError:
            break
        calls = [b for b in reply.content if b.type == "tool_use"]
        if not calls:
            return ws.report("".join(b.text for b in reply.content if b.type == "text"))
        seen.append([(c.name, c.input) for c in calls])
        if len(seen) >= 3 and any(c in seen[-2] and c in seen[-3] for c in seen[-1]) and seen[-1] == seen[-2]:
            break
        results = []
        for c in calls:
            try:
                text, bad = call(ws, c.name, c.input), False
            except Exception as error:
                text, bad = f"Error: {error}", True
            results.append({"type": "tool_result", "tool_use_id": c.id, "content": cut(text), "is_error": bad})
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    return ws.report(None)
