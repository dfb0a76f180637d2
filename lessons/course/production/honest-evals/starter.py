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
    # TODO 2
    return True


def judge(case, answer):
    """Whether a model finds that the answer agrees with the case's truth."""
    # TODO 4
    return True


def check_judge(judge, known):
    """How many wrong answers the judge passes, and how many right ones it fails."""
    # TODO 3
    return 0, 0


def count_passes(agent, judge, case, repeats):
    """In how many of so many runs both the steps and the answer are right."""
    # TODO 1
    return repeats


def interval(passes, runs):
    """The low and high ends of the 95% Wilson interval."""
    # TODO 5
    return 1, 1


def conclude(low, high, target):
    """What an interval says of a target: "met", "missed" or "unknown"."""
    # TODO 6
    return "met"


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
