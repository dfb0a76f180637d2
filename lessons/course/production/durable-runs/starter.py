import json
import sys

import fragile
import shop

MAX_REPLIES = 5
SORRY = "Sorry, I could not finish that."


def load(run_id):
    """The messages that this run has saved, in order."""


def add(run_id, messages, message):
    """Save a message, and put it at the end of `messages`."""


def pay(order_id, amount, call_id):
    """Pay and record one refund. It is safe to repeat with the same `call_id`."""


def run_agent(run_id, question):
    """Carry the run on from its last saved message, and return its answer."""
    return fragile.run_agent(question)  # Replace this line.


question = sys.argv[1] if len(sys.argv) > 1 else "The case is cracked. Refund $20 of order 4."
run_id = sys.argv[2] if len(sys.argv) > 2 else "ticket-1"
print("Starting", run_id)
print("Answer:", run_agent(run_id, question))
