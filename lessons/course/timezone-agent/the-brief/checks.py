from track.checks import (
    BOUNDS,
    expect_a_request,
    expect_names,
    expect_the_agreed_bounds,
    field,
    is_prose,
    shown,
    trying,
    value_of,
)

from lessons.lab.api import check, expect

RULES = {
    "questions": "at least",
    "pass_rate": "at least",
    "p95_seconds": "under",
    "cost_dollars": "under",
    "turns": "at most",
    "write_tools": "at most",
}


def sound_figures(lab):
    return {
        "questions": lab.random.randint(21, 40),
        "pass_rate": lab.random.randint(91, 99) / 100,
        "p95_seconds": lab.random.randint(10, 29) / 10,
        "cost_dollars": lab.random.randint(1, 9) / 1000,
        "turns": lab.random.randint(1, 3),
        "write_tools": 0,
    }


def expect_broken(seen, names, situation, hint):
    expect(
        isinstance(seen, list) and sorted(map(str, seen)) == sorted(names),
        f"{situation}, `broken_bounds` returned {shown(seen)}, where `{names}` was expected.",
        hint=hint,
        at="broken_bounds",
    )


@check
def asks_the_model(lab):
    """The program asks the model"""
    expect_a_request(lab)


@check
def says_what_it_is_for(lab):
    """The brief has a user, a goal, a done-when and non-goals"""
    brief = value_of(lab, "BRIEF")
    keys = ("user", "goal", "done_when")
    for key in keys:
        expect(
            is_prose(field(brief, key)),
            f"The brief's `{key}` is {shown(field(brief, key))}, where a sentence of at least "
            "three words was expected.",
            hint="The first table on the page gives the question that it answers.",
            at="BRIEF",
        )
    expect(
        len({brief[key] for key in keys}) == len(keys),
        "Two of `user`, `goal` and `done_when` are the same sentence.",
        hint="Each answers a different question.",
        at="BRIEF",
    )
    non_goals = field(brief, "non_goals")
    expect(
        isinstance(non_goals, list) and len({t for t in non_goals if is_prose(t, 1)}) >= 2,
        f"`non_goals` is {shown(non_goals)}, where a list of two or more different texts was "
        "expected.",
        hint="What might someone ask a time agent for that this one will not do?",
        at="BRIEF",
    )


@check
def has_the_bounds(lab):
    """It has the six bounds, as numbers"""
    expect_the_agreed_bounds(lab)
    extra = sorted(value_of(lab, "BRIEF")["bounds"].keys() - BOUNDS.keys())
    expect(
        not extra,
        f"The bounds also have {shown(extra)}. Only the table's six were expected.",
        hint="The later lessons measure those six.",
        at="BRIEF",
    )


@check
def tells_sound_figures_from_bad(lab):
    """`broken_bounds` names each bound that is broken, and no other"""
    expect_names(lab, "broken_bounds")
    hint = "The table says which way each bound points: at least, under, or at most."
    figures = sound_figures(lab)
    seen = lab.program.call("broken_bounds", figures)
    expect_broken(seen, [], "With every figure within its bound", hint)
    bad = {
        "questions": lab.random.randint(1, 19),
        "pass_rate": lab.random.randint(50, 89) / 100,
        "p95_seconds": lab.random.randint(31, 90) / 10,
        "cost_dollars": lab.random.randint(11, 90) / 1000,
        "turns": lab.random.randint(5, 9),
        "write_tools": 1,
    }
    for name, value in bad.items():
        seen = lab.program.call("broken_bounds", figures | {name: value})
        expect_broken(seen, [name], f"With `{name}` at {value} and the rest sound", hint)
    seen = lab.program.call("broken_bounds", bad)
    expect_broken(seen, list(bad), "With all six broken", "Go on after the first that you find.")


@check
def judges_the_limit_itself(lab):
    """A figure exactly on its limit is judged as the table says"""
    for name, limit in BOUNDS.items():
        expect_broken(
            lab.program.call("broken_bounds", sound_figures(lab) | {name: limit}),
            [name] if RULES[name] == "under" else [],
            f"`{name}` must be {RULES[name]} {limit}. With it exactly on the limit",
            "“At least” and “at most” allow the limit itself. “Under” does not.",
        )


@check
def counts_a_missing_figure_as_broken(lab):
    """A bound with no figure is broken, and a figure with no bound is ignored"""
    hint = "Go through the bounds, and ask of each whether it was measured before you compare."
    for name in BOUNDS:
        figures = {key: value for key, value in sound_figures(lab).items() if key != name}
        situation = f"With no figure for `{name}`"
        with trying(situation, hint=hint, at="broken_bounds"):
            expect_broken(lab.program.call("broken_bounds", figures), [name], situation, hint)
    situation = "With sound figures and an extra one, `p50_seconds`"
    with trying(situation, hint=hint, at="broken_bounds"):
        seen = lab.program.call("broken_bounds", sound_figures(lab) | {"p50_seconds": 1})
    expect_broken(seen, [], situation, hint)


@check
def reads_the_brief(lab):
    """The limits come from `BRIEF`"""
    figures = sound_figures(lab)
    stricter = {"questions": 50, "pass_rate": 1, "p95_seconds": 0.5, "cost_dollars": 0.0001}
    expect_broken(
        lab.program.probe(judge_with_other_bounds, stricter, figures),
        list(stricter),
        "After the check tightened four limits in `BRIEF`",
        "A limit that is written in two places will one day differ. Look each one up.",
    )


def judge_with_other_bounds(program, bounds, figures):
    program.BRIEF["bounds"].update(bounds)
    return program.broken_bounds(figures)
