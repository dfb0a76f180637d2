import sys

import anthropic

client = anthropic.Anthropic()
SYSTEM = "You are a shop's support agent. Orders can be returned within 30 days."
history = []


def send(text):
    # TODO 2: add the customer's message to history, and send all of history.
    response = client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=500,
        # TODO 1: send SYSTEM as the system prompt.
        messages=[{"role": "user", "content": text}],
    )
    answer = response.content[0].text
    # TODO 3: add the model's answer to history.
    return answer


question = sys.argv[1] if len(sys.argv) > 1 else "Which order did I ask about?"
for text in ["Hello, I'm writing about order 4.", "Do you take returns?", question]:
    print("Customer:", text)
    print("Answer:", send(text))
