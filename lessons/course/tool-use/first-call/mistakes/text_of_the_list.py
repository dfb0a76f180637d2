# expect: Only a single block has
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

print("Answer:", response.content.text)
print("Stop reason:", response.stop_reason)
print("Input tokens:", response.usage.input_tokens)
print("Output tokens:", response.usage.output_tokens)
