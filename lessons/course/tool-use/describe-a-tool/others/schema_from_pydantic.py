import json
import sys

import anthropic
from pydantic import BaseModel


class Lookup(BaseModel):
    order_id: int


def main():
    tool = dict(
        name="lookup_order",
        description="Orders: the status of one, by id.",
        input_schema=Lookup.model_json_schema(),
    )
    text = sys.argv[1] if len(sys.argv) == 2 else "Where is order 4?"
    reply = anthropic.Anthropic().messages.create(
        model="claude-haiku-4-5",
        max_tokens=300,
        tools=[tool],
        messages=[{"role": "user", "content": text}],
    )
    for part in reply.model_dump()["content"]:
        print(part.get("text") or f"Tool request: {part['name']}({json.dumps(part['input'])})")


if __name__ == "__main__":
    main()
