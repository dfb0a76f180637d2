import sys

import anthropic

client = anthropic.Anthropic()

tools = [
    # TODO 1: describe lookup_order, with a name, a description and an input_schema.
]

question = sys.argv[1] if len(sys.argv) > 1 else "Where is order 4?"
response = client.messages.create(
    model="claude-haiku-4-5",
    max_tokens=500,
    system="You are a shop's support agent. Use your tools, and never guess.",
    # TODO 2: send the tools.
    messages=[{"role": "user", "content": question}],
)

for block in response.content:
    if block.type == "text":
        print("Text:", block.text)
    # TODO 3: for a tool_use block, print "Tool request:", its name and its input.
print("Stop reason:", response.stop_reason)
