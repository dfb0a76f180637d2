"""The agent loop, on OpenAI's Responses API."""

import json

import openai

MODEL = "gpt-5.4-mini"
MAX_REQUESTS = 5
INSTRUCTIONS = (
    "You are a shop's help desk. Answer only from the shop's documents. "
    "If they do not say, say that you do not know."
)
SEARCH_TOOL = {
    "type": "function",
    "name": "search_documents",
    "description": "Search the shop's policies, manuals and notices.",
    "parameters": {
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
    },
}

client = openai.OpenAI(timeout=30)


def run_call(call, search):
    try:
        query = str(json.loads(call.arguments)["query"])
    except (ValueError, KeyError, TypeError):
        return {"error": "The arguments must be a JSON object with a query."}
    print("Search:", query)
    return search(query)


def run_agent(question, search):
    """Answer one question. Each time that the model calls its tool, `search` gets the query."""
    items = [{"role": "user", "content": question}]
    for _ in range(MAX_REQUESTS):
        response = client.responses.create(
            model=MODEL, instructions=INSTRUCTIONS, tools=[SEARCH_TOOL], input=items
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
