# expect: but your line shows
import re
import sys

import anthropic

client = anthropic.Anthropic()

tools = [
    {
        "name": "lookup_order",
        "description": (
            "Look up one order by its number. Gives the date it was placed and its status."
        ),
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    },
]

question = sys.argv[1] if len(sys.argv) > 1 else "Where is order 4?"
response = client.messages.create(
    model="claude-haiku-4-5",
    max_tokens=500,
    system="You are a shop's support agent. Use your tools, and never guess.",
    tools=tools,
    messages=[{"role": "user", "content": question}],
)

for block in response.content:
    if block.type == "text":
        print("Text:", block.text)
    elif block.type == "tool_use":
        number = int(re.search(r"\d+", question)[0])
        print("Tool request:", block.name, {"order_id": number})
print("Stop reason:", response.stop_reason)
