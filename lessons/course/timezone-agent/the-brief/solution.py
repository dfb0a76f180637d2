import sys

import openai

MODEL = "gpt-5.4-mini"
client = openai.OpenAI(timeout=30)

BRIEF = {
    "user": "Someone on a remote team who is about to call a colleague abroad.",
    "goal": "Tell the current local time in a city that is named in plain words.",
    "done_when": "The answer has the ISO time and the zone's name, or says 'unknown city'.",
    "non_goals": ["Booking meetings", "Converting past or future times"],
    "bounds": {
        "questions": 20,
        "pass_rate": 0.9,
        "p95_seconds": 3,
        "cost_dollars": 0.01,
        "turns": 4,
        "write_tools": 0,
    },
}


def broken_bounds(figures):
    broken = []
    for name, limit in BRIEF["bounds"].items():
        if name not in figures:
            holds = False  # What nobody has measured is not met.
        elif name in ("questions", "pass_rate"):
            holds = figures[name] >= limit
        elif name in ("p95_seconds", "cost_dollars"):
            holds = figures[name] < limit
        else:
            holds = figures[name] <= limit
        if not holds:
            broken.append(name)
    return broken


def ask(goal):
    messages = [{"role": "user", "content": goal}]
    response = client.chat.completions.create(model=MODEL, messages=messages)
    return response.choices[0].message.content


goal = sys.argv[1] if len(sys.argv) > 1 else "What time is it in Tokyo?"
print("Answer:", ask(goal))

# All that is known of this prototype so far.
figures = {"questions": 1, "turns": 1, "write_tools": 0}
print("Broken bounds:", broken_bounds(figures))
