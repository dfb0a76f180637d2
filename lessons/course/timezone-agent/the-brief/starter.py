import sys

import openai

MODEL = "gpt-5.4-mini"
client = openai.OpenAI(timeout=30)

BRIEF = {
    # TODO 1: say who it is for, what it does, when an answer is good, and what it will not do.
    "user": "",
    "goal": "",
    "done_when": "",
    "non_goals": [],
    # TODO 2: add the other five bounds.
    "bounds": {
        "questions": 20,
    },
}


def broken_bounds(figures):
    # TODO 3: return the name of every bound that the figures break, or do not cover.
    return []


def ask(goal):
    messages = [{"role": "user", "content": goal}]
    response = client.chat.completions.create(model=MODEL, messages=messages)
    return response.choices[0].message.content


goal = sys.argv[1] if len(sys.argv) > 1 else "What time is it in Tokyo?"
print("Answer:", ask(goal))

# All that is known of this prototype so far.
figures = {"questions": 1, "turns": 1, "write_tools": 0}
print("Broken bounds:", broken_bounds(figures))
