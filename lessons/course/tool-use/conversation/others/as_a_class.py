import sys

import anthropic


class Chat:
    def __init__(self, rules):
        self.api = anthropic.Anthropic()
        self.rules = rules
        self.turns = ()

    def ask(self, text):
        asked = [*self.turns, {"role": "user", "content": text}]
        reply = self.api.messages.create(
            model="claude-haiku-4-5", max_tokens=200, system=self.rules, messages=asked
        )
        self.turns = (*asked, {"role": reply.role, "content": reply.content})
        return reply.content[0].text


if __name__ == "__main__":
    chat = Chat("You work for a shop with a 14-day return window.")
    last = sys.argv[1] if sys.argv[1:] else "Which order did I ask about?"
    for line in ("Hello, I'm writing about order 4.", "Do you take returns?", last):
        print(">", chat.ask(line))
