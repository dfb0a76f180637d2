"""Returns a named tuple, streams, and prices the worst case as a usage."""

from datetime import UTC, datetime
from typing import NamedTuple

import anthropic
import shop

client = anthropic.Anthropic(timeout=30)

MODEL = "claude-sonnet-4-6"
MAX_TOKENS = 300
# Dollars for a million tokens.
PRICES = {"input": 3.00, "cache_write": 3.75, "cache_read": 0.30, "output": 15.00}
OVER_BUDGET = "Sorry, I cannot go on with this. Please write to our staff."


def about(customer_id):
    return f"It is {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC. Customer {customer_id} is signed in."


class Outcome(NamedTuple):
    answer: str
    spent: float


FIELDS = {"input_tokens": "input", "cache_creation_input_tokens": "cache_write", "cache_read_input_tokens": "cache_read", "output_tokens": "output"}


def cost_of(usage):
    figures = usage.model_dump()
    return sum((figures[f] or 0) / 10**6 * PRICES[p] for f, p in FIELDS.items())


def run_agent(customer_id, question, budget):
    mark = {"type": "ephemeral", "ttl": "5m"}
    request = dict(model=MODEL, tools=[{**shop.TOOLS[0], "cache_control": mark}], cache_control=mark,
        system=[{"type": "text", "text": f"<handbook>{shop.HANDBOOK}</handbook>", "cache_control": mark}],
        messages=[{"role": "user", "content": [{"type": "text", "text": about(customer_id)}, {"type": "text", "text": question}]}])
    costs = []
    while len(costs) < 10:
        n = client.messages.count_tokens(**request).input_tokens
        worst = cost_of(anthropic.types.Usage(input_tokens=0, cache_creation_input_tokens=n, output_tokens=MAX_TOKENS))
        if worst > budget - sum(costs):
            return Outcome(OVER_BUDGET, sum(costs))
        with client.messages.stream(**request, max_tokens=MAX_TOKENS) as s:
            r = s.get_final_message()
        costs.append(cost_of(r.usage))
        if r.stop_reason != "tool_use":
            return Outcome("".join(b.text for b in r.content if b.type == "text"), sum(costs))
        request["messages"] += [{"role": "assistant", "content": r.content}, {"role": "user", "content": shop.run_tools(customer_id, r)}]
    return Outcome("I gave up.", sum(costs))


VISITS = [
    (1, "Where is order 4?", 0.02),
    (2, "Where is order 7?", 0.02),
    (1, "Check order 5 until it ships.", 0.011),
]

if __name__ == "__main__":
    for customer_id, question, budget in VISITS:
        answer, spent = run_agent(customer_id, question, budget)
        print(f"${spent:.4f} of ${budget:.4f}: {answer}")
