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
        elif message["role"] == "assistant":
            calls = [
                {
                    "id": call["id"],
                    "type": "function",
                    "function": {"name": call["name"], "arguments": json.dumps(call["input"])},
                }
                for call in calls_in(content)
            ]
            turn = {"role": "assistant", "content": words_in(content), "tool_calls": calls}
            translated.append(turn)
        else:
            translated.extend(
                {"role": "tool", "tool_call_id": block["tool_use_id"], "content": block["content"]}
                for block in content
            )
    return translated


def ask_model(messages):
    """The next reply, as a list of blocks."""
    global resting_until
    if time.monotonic() >= resting_until:
        try:
            return providers.ask_anthropic(messages)
        except anthropic.BadRequestError:
            raise
        except anthropic.APIError as error:
            screen.take_back()
            print("Falling back after", type(error).__name__)
            resting_until = time.monotonic() + REST_SECONDS
    return providers.ask_openai(to_openai(messages))


def run_agent(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(6):
        try:
            blocks = ask_model(messages)
        except (anthropic.APIError, openai.APIError):
            screen.take_back()
            return SORRY
        if not calls_in(blocks):
            return words_in(blocks)
        messages.append({"role": "assistant", "content": blocks})
        messages.append({"role": "user", "content": [shop.run_tool(c) for c in calls_in(blocks)]})
    return SORRY


question = sys.argv[1] if len(sys.argv) > 1 else "Order 4 came late. Can I have a voucher?"
print("Answer:", run_agent(question))
