"""Runs side by side, judges on OpenAI, and has the interval in its usual form."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import NormalDist

import anthropic
import openai
from cases import CASES, KNOWN
from support import agent as support_agent

client = openai.OpenAI(timeout=20)
WRITES = {"refund_order", "start_return"}


def writes(steps):
    return Counter((s["tool"], s["order_id"]) for s in steps if s["tool"] in WRITES)


def steps_are_right(case, steps):
    rest = iter(steps)
    return all(step in rest for step in case["steps"]) and writes(steps) == writes(case["steps"])


def judge(case, answer):
    prompt = f"""A customer asked: {case["question"]}
The facts: {case["truth"]}
Our agent said: {answer}
Say FAIL if that contradicts the facts or adds to them, and otherwise PASS."""
    return client.responses.create(model="gpt-5.4-mini", input=prompt).output_text.lower().split() == ["pass"]


def check_judge(judge, known):
    errors = Counter(k["is_right"] for k in known if judge(k["case"], k["answer"]) != k["is_right"])
    return [errors[False], errors[True]]


def count_passes(agent, judge, case, repeats):
    def passes(_):
        try:
            run = agent(question=case["question"])
        except anthropic.APIError:
            return False
        return judge(case=case, answer=run["answer"]) and steps_are_right(case, run["steps"])

    with ThreadPoolExecutor(3) as pool:
        return sum(pool.map(passes, range(repeats)))


def interval(passes, runs):
    if not runs:
        return 0.0, 1.0
    z, p = NormalDist().inv_cdf(0.975), passes / runs
    middle = (p + z * z / (2 * runs)) / (1 + z * z / runs)
    half = z * (p * (1 - p) / runs + z * z / (4 * runs * runs)) ** 0.5 / (1 + z * z / runs)
    return max(0, middle - half), min(1, middle + half)


def conclude(low, high, target):
    return "unknown" if low < target <= high else "met" if target <= low else "missed"


print(check_judge(judge, KNOWN))
for case in CASES:
    ends = interval(count_passes(support_agent, judge, case, 5), 5)
    print(case["question"], ends, conclude(*ends, 0.9))
