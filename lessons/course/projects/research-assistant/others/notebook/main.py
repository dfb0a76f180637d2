import asyncio
import json
import sys
import time

import openai
from notebook import Notebook

TOOLS = {
    "look_everywhere": ("Look for items in the archive, the journal and the forum.", ["keywords"]),
    "open_item": ("Show one item in full.", ["ref"]),
    "jot_down": ("Keep one fact for the report.", ["aspect", "claim", "ref", "evidence"]),
}
DEFINITIONS = [
    {
        "type": "function",
        "name": name,
        "description": description,
        "strict": False,
        "parameters": {
            "type": "object",
            "properties": {each: {"type": "string"} for each in parameters},
            "required": parameters,
        },
    }
    for name, (description, parameters) in TOOLS.items()
]
client = openai.OpenAI(timeout=20, max_retries=1)


def run_tool(notebook, call):
    try:
        arguments = json.loads(call.arguments)
        values = [arguments[name] for name in TOOLS[call.name][1]]
    except (ValueError, KeyError, TypeError):
        return "Error: no tool takes that."
    if not all(isinstance(each, str) for each in values):
        return "Error: every argument is a string."
    return asyncio.run(getattr(notebook, call.name)(*values))


def research(question, budget):
    notebook, began = Notebook(budget), time.monotonic()
    items = [{"role": "user", "content": f"You may open {budget} items.\nQuestion: {question}"}]
    for _ in range(12):
        if time.monotonic() - began > 60:
            break
        try:
            response = client.responses.create(model="gpt-5-mini", input=items, tools=DEFINITIONS)
        except openai.APIError:
            break
        calls = [each for each in response.output if each.type == "function_call"]
        if not calls:
            return notebook.report(True)
        items += response.output
        for call in calls:
            output = run_tool(notebook, call)
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
    return notebook.report(False)


if __name__ == "__main__":
    print(research(sys.argv[1] if sys.argv[1:] else "How long is the Tarnwick bridge?", 4))
