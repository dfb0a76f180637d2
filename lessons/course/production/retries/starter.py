import random
import sys
import time

import anthropic
import shop

MAX_TRIES = 5
TRY_SECONDS = 10
DEADLINE_SECONDS = 30
SORRY = "Sorry, I cannot answer just now. Please try again in a few minutes."

# TODO 1: turn the SDK's own retries off.
client = anthropic.Anthropic(timeout=TRY_SECONDS)


def retry_after(error):
    """The seconds that the provider asked us to wait, or 0 if it named none."""
    try:
        return float(error.response.headers["retry-after"])
    except (AttributeError, KeyError, ValueError):
        return 0


def is_temporary(error):
    """Whether the same request may succeed later."""
    # TODO 2: true of a 429, a status of 500 or more, a lost connection and a timeout.
    return False


def seconds_to_wait(error, failures):
    """The wait after a request has failed this many times."""
    # TODO 4: a random part of a step that doubles, on top of what the provider asked for.
    return 0


def send(messages, timeout):
    return client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=500,
        system=shop.SYSTEM,
        tools=shop.TOOLS,
        messages=messages,
        timeout=timeout,
    )


def ask_model(messages):
    # TODO 3: try up to MAX_TRIES times. After a temporary failure, wait and try again.
    # TODO 5: take a deadline. No try and no wait may go past it.
    return send(messages, TRY_SECONDS)


def run_agent(question):
    # TODO 5: work out the deadline here, once, and pass it to ask_model.
    messages = [{"role": "user", "content": question}]
    for _ in range(10):
        try:
            response = ask_model(messages)
        except (anthropic.APIError, TimeoutError) as error:
            print("Gave up:", type(error).__name__)
            return SORRY
        if response.stop_reason != "tool_use":
            return "".join(block.text for block in response.content if block.type == "text")
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": shop.run_tools(response)})
    return SORRY


question = sys.argv[1] if len(sys.argv) > 1 else "Where is order 4?"
print("Answer:", run_agent(question))
