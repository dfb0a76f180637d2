import json
import sys
import time

import anthropic
import openai
import providers
import screen
import shop

REST_SECONDS = 60
SORRY = "Sorry, I could not finish that. Please try again in a few minutes."

# The reading of time.monotonic() until which the primary is left alone.
resting_until = 0


def words_in(blocks):
    return "".join(block["text"] for block in blocks if block["type"] == "text")


def calls_in(blocks):
    return [block for block in blocks if block["type"] == "tool_use"]


def to_openai(messages):
    """The same history, in the form that Chat Completions takes."""
    translated = [{"role": "system", "content": shop.SYSTEM}]
    for message in messages:
        content = message["content"]
        if isinstance(content, str):
            translated.append(message)
        # TODO 2: translate the model's turns, and the tools' results.
    return translated


def ask_model(messages):
    """The next reply, as a list of blocks."""
    # TODO 1: if this fails with anything but a 400, ask OpenAI instead.
    # TODO 3: before you do, take back what the screen shows of the broken reply.
    # TODO 4: after such a failure, leave Anthropic alone for REST_SECONDS.
    return providers.ask_anthropic(messages)


def run_agent(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(6):
        try:
            blocks = ask_model(messages)
        except (anthropic.APIError, openai.APIError):
            # TODO 3: the last stream may have broken too.
            return SORRY
        if not calls_in(blocks):
            return words_in(blocks)
        messages.append({"role": "assistant", "content": blocks})
        messages.append({"role": "user", "content": [shop.run_tool(c) for c in calls_in(blocks)]})
    return SORRY


question = sys.argv[1] if len(sys.argv) > 1 else "Order 4 came late. Can I have a voucher?"
print("Answer:", run_agent(question))
