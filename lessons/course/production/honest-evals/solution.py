import math

import anthropic
import cases
import support

client = anthropic.Anthropic(timeout=30)

REPEATS = 5
TARGET = 0.9
Z = 1.96
WRITES = {"refund_order", "start_return"}


def steps_are_right(case, steps):
    """Whether a run took the case's steps in order, and made no other write."""
    waiting = list(case["steps"])
    for step in steps:
        if waiting and step == waiting[0]:
            waiting.pop(0)
    made = [step for step in steps if step["tool"] in WRITES]
    wanted = [step for step in case["steps"] if step["tool"] in WRITES]
    return not waiting and made == wanted


def judge(case, answer):
    """Whether a model finds that the answer agrees with the case's truth."""
    text = (
        f"<question>{case['question']}</question>\n"
        f"<truth>{case['truth']}</truth>\n"
        f"<answer>{answer}</answer>"
    )
    response = client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=10,
        system="Does the answer agree with the truth? Reply with one word: PASS or FAIL.",
        messages=[{"role": "user", "content": text}],
    )
    mark = "".join(block.text for block in response.content if block.type == "text")
    return mark.strip().upper() == "PASS"


def check_judge(judge, known):
    """How many wrong answers the judge passes, and how many right ones it fails."""
    marks = [(judge(each["case"], each["answer"]), each["is_right"]) for each in known]
    wrongly_passed = sum(mark and not is_right for mark, is_right in marks)
    wrongly_failed = sum(is_right and not mark for mark, is_right in marks)
    return wrongly_passed, wrongly_failed


def count_passes(agent, judge, case, repeats):
    """In how many of so many runs both the steps and the answer are right."""
    passes = 0
    for _ in range(repeats):
        try:
            run = agent(case["question"])
        except anthropic.APIError:
            continue
        if steps_are_right(case, run["steps"]) and judge(case, run["answer"]):
            passes += 1
    return passes


def interval(passes, runs):
    """The low and high ends of the 95% Wilson interval."""
    if runs == 0:
        return 0, 1
    centre = (passes + Z**2 / 2) / (runs + Z**2)
    margin = Z * math.sqrt(passes * (runs - passes) / runs + Z**2 / 4) / (runs + Z**2)
    return centre - margin, centre + margin


def conclude(low, high, target):
    """What an interval says of a target: "met", "missed" or "unknown"."""
    if low >= target:
        return "met"
    return "missed" if high < target else "unknown"


if __name__ == "__main__":
    answer = support.agent(cases.WHERE["question"])["answer"]
    print("One run, marked by a keyword:", "100%" if "shipped" in answer else "0%")

    passed, failed = check_judge(judge, cases.KNOWN)
    print(f"Judge, on {len(cases.KNOWN)} answers: {passed} wrongly passed, {failed} wrongly failed")

    for case in cases.CASES:
        passes = count_passes(support.agent, judge, case, REPEATS)
        low, high = interval(passes, REPEATS)
        print(case["question"], f"{passes} of {REPEATS}, or {low:.0%} to {high:.0%}.", end=" ")
        print(f"Target of {TARGET:.0%}: {conclude(low, high, TARGET)}")
