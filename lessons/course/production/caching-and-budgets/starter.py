from datetime import UTC, datetime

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


def cost_of(usage):
    """What one request cost, in dollars."""
    # TODO 1
    return 0


def prompt_for(customer_id):
    """The arguments that all requests of one run share."""
    # TODO 2 and 3: write this again, so that it can be cached.
    return {"model": MODEL, "tools": shop.TOOLS, "system": f"{about(customer_id)}\n{shop.HANDBOOK}"}


def worst_case(prompt, messages):
    """The most that this request can cost, in dollars."""
    # TODO 4
    return 0


def run_agent(customer_id, question, budget):
    """Return the answer, and the dollars spent on it."""
    prompt = prompt_for(customer_id)
    messages = [{"role": "user", "content": question}]
    spent = 0
    # TODO 5: keep this loop within the budget.
    for _ in range(10):
        response = client.messages.create(**prompt, max_tokens=MAX_TOKENS, messages=messages)
        spent += cost_of(response.usage)
        if response.stop_reason != "tool_use":
            return "".join(block.text for block in response.content if block.type == "text"), spent
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": shop.run_tools(customer_id, response)})
    return "Sorry, I could not finish that.", spent


VISITS = [
    (1, "Where is order 4?", 0.02),
    (2, "Where is order 7?", 0.02),
    (1, "Check order 5 until it ships.", 0.011),
]

if __name__ == "__main__":
    for customer_id, question, budget in VISITS:
        answer, spent = run_agent(customer_id, question, budget)
        print(f"${spent:.4f} of ${budget:.4f}: {answer}")
