# expect: the first message may not be a system message
import sys

import anthropic

client = anthropic.Anthropic()
SYSTEM = "You are a shop's support agent. Orders can be returned within 30 days."
history = [{"role": "system", "content": SYSTEM}]


def send(text):
    history.append({"role": "user", "content": text})
    response = client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=500,
        messages=history,
    )
    answer = response.content[0].text
    history.append({"role": "assistant", "content": answer})
    return answer


question = sys.argv[1] if len(sys.argv) > 1 else "Which order did I ask about?"
for text in ["Hello, I'm writing about order 4.", "Do you take returns?", question]:
    print("Customer:", text)
    print("Answer:", send(text))
