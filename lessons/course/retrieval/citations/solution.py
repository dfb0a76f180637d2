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
INSTRUCTIONS = (
    "You are a shop's help desk. Answer only from the shop's documents. Make each claim one "
    "sentence. Its source is a passage's id, and its quote is the sentence of that passage which "
    "says so, copied exactly. If the documents do not say, make no claims."
)

client = openai.OpenAI(timeout=30)


class Claim(BaseModel):
    text: str
    source: str
    quote: str


class Answer(BaseModel):
    claims: list[Claim]


def one_line(text):
    return " ".join(text.split())


def numbers_in(text):
    return set(re.findall(r"\d+", text))


def is_supported(claim, retrieved):
    """Whether a passage that was retrieved bears the claim out."""
    return (
        claim.source in retrieved
        and len(claim.quote.split()) >= MIN_QUOTE_WORDS
        and one_line(claim.quote) in retrieved[claim.source]
        and numbers_in(claim.text) <= numbers_in(claim.quote)
    )


def write_reply(answer, retrieved):
    """What the customer is shown."""
    if answer is None:
        return UNKNOWN
    claims = [claim for claim in answer.claims if is_supported(claim, retrieved)]
    lines = [f"{one_line(claim.text)} [{claim.source}]" for claim in claims]
    return "\n".join(lines) or UNKNOWN


def ask(question):
    items = [{"role": "user", "content": question}]
    retrieved = {}
    for _ in range(MAX_REQUESTS):
        try:
            response = client.responses.parse(
                model=MODEL,
                instructions=INSTRUCTIONS,
                tools=[SEARCH_TOOL],
                input=items,
                text_format=Answer,
            )
        except ValidationError:
            return UNKNOWN
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return write_reply(response.output_parsed, retrieved)
        items += response.output
        for call in calls:
            passages = run_search(call)
            retrieved.update({passage["id"]: passage["text"] for passage in passages})
            output = json.dumps(passages)
            items.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": output}
            )
    return UNKNOWN


question = sys.argv[1] if len(sys.argv) > 1 else "Can I return a jacket that I have worn?"
print("Answer:", ask(question))
