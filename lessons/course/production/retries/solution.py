import random
import sys
import time

import anthropic
import shop

MAX_TRIES = 5
TRY_SECONDS = 10
DEADLINE_SECONDS = 30
SORRY = "Sorry, I cannot answer just now. Please try again in a few minutes."

client = anthropic.Anthropic(timeout=TRY_SECONDS, max_retries=0)


def retry_after(error):
    """The seconds that the provider asked us to wait, or 0 if it named none."""
    try:
        return float(error.response.headers["retry-after"])
    except (AttributeError, KeyError, ValueError):
        return 0


def is_temporary(error):
    """Whether the same request may succeed later."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code == 429 or error.status_code >= 500
    return isinstance(error, anthropic.APIConnectionError)


def seconds_to_wait(error, failures):
    """The wait after a request has failed this many times."""
    step = 2 ** (failures - 1)
    return retry_after(error) + random.uniform(step / 2, step)


def send(messages, timeout):
    return client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=500,
        system=shop.SYSTEM,
        tools=shop.TOOLS,
        messages=messages,
        timeout=timeout,
    )


def ask_model(messages, deadline):
    for tries in range(1, MAX_TRIES + 1):
        left = deadline - time.monotonic()
        if left <= 0:
            break
        try:
            return send(messages, min(TRY_SECONDS, left))
        except anthropic.APIError as error:
            wait = seconds_to_wait(error, tries)
            is_too_late = time.monotonic() + wait >= deadline
            if not is_temporary(error) or tries == MAX_TRIES or is_too_late:
                raise
            print(f"Try {tries}: {type(error).__name__}. Waiting {wait:.1f} s.")
            time.sleep(wait)
    raise TimeoutError("The deadline has passed.")


def run_agent(question):
    deadline = time.monotonic() + DEADLINE_SECONDS
    messages = [{"role": "user", "content": question}]
    for _ in range(10):
        try:
            response = ask_model(messages, deadline)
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
