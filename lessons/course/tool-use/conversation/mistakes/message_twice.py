# expect: one of the customer's messages twice
import sys

import anthropic

client = anthropic.Anthropic()
SYSTEM = "You are a shop's support agent. Orders can be returned within 30 days."
history = []


def send(text):
    history.append({"role": "user", "content": text})
    response = client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=500,
        system=SYSTEM,
        messages=history + [{"role": "user", "content": text}],
    )
    answer = response.content[0].text
    history.append({"role": "assistant", "content": answer})
    return answer


question = sys.argv[1] if len(sys.argv) > 1 else "Which order did I ask about?"
for text in ["Hello, I'm writing about order 4.", "Do you take returns?", question]:
    print("Customer:", text)
    print("Answer:", send(text))
