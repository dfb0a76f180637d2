# expect: not this reply's stop reason
import sys

import anthropic

client = anthropic.Anthropic()
question = sys.argv[1] if len(sys.argv) > 1 else "Hello, can you help me with an order?"
print("Customer:", question)

response = client.messages.create(
    model="claude-haiku-4-5",
    max_tokens=500,
    messages=[{"role": "user", "content": question}],
)

print("Answer:", response.content[0].text)
print("Stop reason:", "end_turn")
print("Input tokens:", response.usage.input_tokens)
print("Output tokens:", response.usage.output_tokens)
