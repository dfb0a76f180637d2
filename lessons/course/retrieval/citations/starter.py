import json
import re
import sys

import openai
from hybrid import SEARCH_TOOL, run_search
from pydantic import BaseModel, ValidationError

MODEL = "gpt-5.4-mini"
MAX_REQUESTS = 5
MIN_QUOTE_WORDS = 4
UNKNOWN = "I don't know. Please write to help@example.com."
INSTRUCTIONS = "You are a shop's help desk. Answer only from the shop's documents."

client = openai.OpenAI(timeout=30)

# TODO 1: define Claim and Answer, and have the model reply with an Answer.


def is_supported(claim, retrieved):
    """Whether a passage that was retrieved bears the claim out."""
    # TODO 3


def write_reply(answer, retrieved):
    """What the customer is shown."""
    # TODO 2 and 4


def ask(question):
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
            passages = run_search(call)
            output = json.dumps(passages)
            items.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )
    return UNKNOWN


question = sys.argv[1] if len(sys.argv) > 1 else "Can I return a jacket that I have worn?"
print("Answer:", ask(question))
