import json
import logging
import sys
from datetime import UTC, datetime, timedelta

import anthropic
import openai
import screen
from providers import ask_anthropic, ask_openai
from shop import SYSTEM, run_tool

SORRY = "Sorry, I could not finish that. Please try again in a few minutes."
failures = []


class Conversation:
    def __init__(self, question):
        self.claude = [{"role": "user", "content": question}]
        self.gpt = [{"role": "developer", "content": SYSTEM}, *self.claude]

    def next_reply(self):
        try:
            if not failures or datetime.now(UTC) - failures[-1] > timedelta(minutes=1):
                return ask_anthropic(self.claude)
        except anthropic.APIError as error:
            if getattr(error, "status_code", None) == 400:
                return None
            logging.warning("The primary failed.")
            failures[:] = [datetime.now(UTC)]
        screen.take_back()
        try:
            return ask_openai(self.gpt)
        except openai.OpenAIError:
            screen.take_back()

    def act(self, blocks, words, calls):
        results = list(map(run_tool, calls))
        self.claude += [dict(role="assistant", content=blocks), dict(role="user", content=results)]
        self.gpt.append({"role": "assistant", "content": words or None, "tool_calls": []})
        turn = self.gpt[-1]
        for call, result in zip(calls, results):
            function = {"name": call["name"], "arguments": json.dumps(call["input"], indent=1)}
            turn["tool_calls"].append({"type": "function", "id": call["id"], "function": function})
            self.gpt.append(dict(role="tool", tool_call_id=call["id"], content=result["content"]))


def run_agent(question):
    conversation = Conversation(question)
    for _ in range(8):
        blocks = conversation.next_reply()
        if blocks is None:
            break
        words = " ".join(block["text"] for block in blocks if "text" in block)
        calls = [block for block in blocks if "input" in block]
        if not calls:
            return words
        conversation.act(blocks, words, calls)
    screen.write(SORRY)
    screen.finish()
    return SORRY


if __name__ == "__main__":
    run_agent(sys.argv[1] if sys.argv[1:] else "Order 4 came late. Can I have a voucher?")
