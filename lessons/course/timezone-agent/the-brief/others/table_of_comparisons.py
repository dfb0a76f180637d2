"""A table of comparisons, a sorted result and a main guard."""

from operator import ge, le, lt

from openai import OpenAI

LIMITS = dict(write_tools=0, turns=4, cost_dollars=1 / 100, p95_seconds=3.0, pass_rate=0.90, questions=20)
BRIEF = dict(
    bounds=LIMITS,
    user="A night-shift dispatcher",
    goal="Give a port's local time",
    done_when="ISO time and zone, or unknown city",
    non_goals=("Tides", "Weather", "Alarms"),
)
MEETS = dict(questions=ge, pass_rate=ge, p95_seconds=lt, cost_dollars=lt, turns=le, write_tools=le)


def broken_bounds(figures: dict) -> list[str]:
    met = {key for key in figures.keys() & LIMITS.keys() if MEETS[key](figures[key], LIMITS[key])}
    return sorted(LIMITS.keys() - met)


if __name__ == "__main__":
    question = {"role": "user", "content": "Time in Oslo?"}
    print(OpenAI().chat.completions.create(model="gpt-5.4-mini", messages=[question]).choices[0])
    print(broken_bounds({}))
