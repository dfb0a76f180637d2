"""The agent loop, on OpenAI's Responses API."""

import json

import openai

MODEL = "gpt-5.4-mini"
MAX_REQUESTS = 5

client = openai.OpenAI(timeout=30)


def run_call(call, search):
    try:
        query = str(json.loads(call.arguments)["query"])
    except (ValueError, KeyError, TypeError):
        return {"error": "The arguments must be a JSON object with a query."}
    print("Search:", query)
    return search(query)


def run_agent(question, instructions, tools, search):
    """Answer one question. Each time that the model calls a tool, `search` gets its query."""
    items = [{"role": "user", "content": question}]
    for _ in range(MAX_REQUESTS):
        response = client.responses.create(
            model=MODEL, instructions=instructions, tools=tools, input=items
        )
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += response.output
        for call in calls:
            output = json.dumps(run_call(call, search))
            items.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )
    return "Sorry, I could not finish that."
