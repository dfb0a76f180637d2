import sys
import textwrap
import time

import desks
import workflow

MESSAGES = [
    "How long does delivery take?",
    "How long does delivery take? Can I return a kettle? And why was I charged twice?",
]


def measure(name, respond, message):
    desks.usages.clear()
    began = time.perf_counter()
    text = respond(message)
    seconds = time.perf_counter() - began
    tokens = sum(usage.input_tokens + usage.output_tokens for usage in desks.usages)
    print(f"  {name}: {seconds:.1f} s, {tokens} tokens, requests: {len(desks.usages)}")
    for part in str(text).split("\n\n"):
        print("   ", textwrap.shorten(part, 50, placeholder=" ..."))


if __name__ == "__main__":
    for message in sys.argv[1:2] or MESSAGES:
        print(message)
        measure("One agent", desks.one_agent, message)
        if hasattr(workflow, "answer"):
            measure("Workflow", workflow.answer, message)
