"""Edits a repository until its tests pass, and reports what the tests then show."""

import sys
from contextlib import suppress

import anthropic
from repository import Repository
from runner import RunnerError, run_tests

from tools import TOOLS, run_tool

MAX_REQUESTS = 12
INSTRUCTIONS = (
    "You mend a Python repository. Run the tests, find the cause, make the smallest change that "
    "mends it, and run them again. You cannot change the tests. End by saying what you changed."
)

client = anthropic.Anthropic(timeout=60)


def run_agent(repository, task):
    """The model's answer, or None if it was stuck or ran out of requests."""
    messages = [{"role": "user", "content": task}]
    last = before_last = None
    for _ in range(MAX_REQUESTS):
        reply = client.messages.create(
            model="claude-haiku-4-5",
            max_tokens=4096,
            system=INSTRUCTIONS,
            tools=TOOLS,
            messages=messages,
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in reply.content if block.type == "text")
        # Without their ids, which differ every time.
        asked = [(call.name, call.input) for call in calls]
        if asked == last == before_last:
            return None
        last, before_last = asked, last
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": run_tool(repository, call)}
            for call in calls
        ]
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results})
    return None


def fix(folder, task):
    repository = Repository(folder)
    passed = False
    with suppress(anthropic.APIError, RunnerError):
        answer = run_agent(repository, task)
        passed = bool(answer) and run_tests(folder)["passed"]
    return {
        "passed": passed,
        "text": answer if passed else "I stopped without a passing run of the tests.",
        "changed": sorted(repository.changed),
    }


if __name__ == "__main__":
    print(fix("repos/bakery", " ".join(sys.argv[1:]) or "Make the tests pass."))
