"""Puts the time in the first message, moves a breakpoint by hand, and counts down in a class."""

from datetime import UTC, datetime

import anthropic
from shop import HANDBOOK, TOOLS, run_tools

client = anthropic.Anthropic(timeout=20)
BREAKPOINT = {"cache_control": {"type": "ephemeral", "ttl": "5m"}}
RATES = {
    "input_tokens": 3e-6,
    "cache_creation_input_tokens": 3.75e-6,
    "cache_read_input_tokens": 3e-7,
    "output_tokens": 15e-6,
}
OVER_BUDGET = "Sorry, I cannot go on with this. Please write to our staff."


def cost_of(usage):
    return sum(rate * (getattr(usage, name) or 0) for name, rate in RATES.items())


class Wallet:
    def __init__(self, budget):
        self.left = budget

    def send(self, messages):
        *earlier, last = messages
        blocks = [*last["content"][:-1], last["content"][-1] | BREAKPOINT]
        request = {
            "model": "claude-sonnet-4-6",
            "tools": TOOLS,
            "system": [{"type": "text", "text": HANDBOOK.strip(), **BREAKPOINT}],
            "messages": [*earlier, {"role": "user", "content": blocks}],
        }
        size = client.messages.count_tokens(**request).input_tokens
        if size * 3.75e-6 + 300 * 15e-6 > self.left:
            return None
        with client.messages.stream(**request, max_tokens=300) as stream:
            response = stream.get_final_message()
        self.left -= cost_of(response.usage)
        return response


def run_agent(customer_id, question, budget):
    wallet = Wallet(budget)
    about = f"It is {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC. Customer {customer_id} is signed in."
    messages = [{"role": "user", "content": [{"type": "text", "text": t} for t in (about, question)]}]
    answer = "Sorry, I could not finish that."
    for _ in range(10):
        response = wallet.send(messages)
        if response is None or response.stop_reason != "tool_use":
            answer = response.content[0].text if response else OVER_BUDGET
            break
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": run_tools(customer_id, response)})
    return answer, budget - wallet.left


VISITS = [
    (1, "Where is order 4?", 0.02),
    (2, "Where is order 7?", 0.02),
    (1, "Check order 5 until it ships.", 0.011),
]
for visit in VISITS:
    print(*run_agent(*visit))
