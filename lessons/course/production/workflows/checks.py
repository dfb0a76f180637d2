from functools import cache
from itertools import zip_longest
from types import SimpleNamespace

from model import WORDS, role_of
from track.markers import marker, text_of

from lessons.lab.api import Fault, Place, Refusal, Span, Waterfall, check, expect, picture, say

# What a request gets in the place of a reply.
ERROR = object()
SLACK_SECONDS = 0.05
AT = "answer"


def desk_plan(lab, *reviews, words=0):
    """A desk's drafts, and the review of each. A word of each is new, to show where it goes."""
    drafts = [f"{'So: ' * words}Draft {marker(lab)}.\nEnd {marker(lab)}." for _ in reviews]
    return SimpleNamespace(drafts=drafts, reviews=reviews)


def play(lab, route, plans, faults=()):
    """One call of `answer`, in which the router and each desk reply as planned."""
    expect(
        lab.program.defines("answer"),
        "Your program has no function named `answer`.",
        hint="Write it at the top level of workflow.py.",
        at=Place("workflow.py", 1),
    )
    message = f"About {marker(lab)}. {'Please help. ' * 20}And {marker(lab)}."
    played = SimpleNamespace(
        message=message, plans=plans, secret=marker(lab), whole=f"All of it: {marker(lab)}."
    )
    asked = []

    def model(chat):
        role, desk = key = role_of(chat)
        text = {"router": route, "agent": played.whole}.get(role, "I was not expected.")
        if plan := plans.get(desk):
            texts = plan.drafts if role == "writer" else plan.reviews
            text = texts[min(asked.count(key), len(texts) - 1)]
        asked.append(key)
        if text is ERROR:
            raise Refusal(f"Internal error {played.secret}", status=500)
        return say(text)

    lab.program.change(model, faults)
    began = lab.program.seconds
    played.answer = lab.program.call("answer", message)
    played.seconds = lab.program.seconds - began
    played.asked = asked
    played.attempts = [each for each in lab.program.last_call.attempts if each.chat]
    expect(
        isinstance(played.answer, str),
        f"`answer` returned `{played.answer!r:.80}`, where a text was expected.",
        hint="Join the desks' parts with an empty line between them.",
        at=AT,
    )
    expect(
        played.secret not in played.answer,
        "A request failed, and the customer was shown the provider's error.",
        hint="An error's text is for your logs.",
        at="except",
    )
    return played


def requests(played, role, desk=""):
    return [each for each in played.attempts if role_of(each.chat) == (role, desk)]


def expect_in(attempt, whose, wanted, hint):
    for what, text in wanted.items():
        expect(
            all(line in text_of(attempt.chat) for line in text.split("\n")),
            f"{whose} did not hold all of {what}.",
            hint=hint,
            at=AT,
        )


def expect_parts(played, parts):
    """`parts` has each one that is expected, under a description of it."""
    seen = played.answer.strip().split("\n\n")
    for number, (part, (what, text)) in enumerate(zip(seen, parts.items(), strict=False), 1):
        expect(
            part == text,
            f"Part {number} of the answer was `{part[-80:]!r}`, where {what} was expected.",
            hint="Each desk gives one part: a draft that passed, or else its hand-over. They go "
            "in the router's order, with an empty line between them.",
            at=AT,
        )
    expect(
        len(seen) == len(parts),
        f"The router named {len(parts)} desks, and the answer had {len(seen)} parts.",
        hint="Each desk gives one part, and the answer has nothing else.",
        at=AT,
    )


def hand_over(desk):
    return f"Please write to our staff about {desk}."


@cache
def four_desks(lab):
    """The first is the slowest, the second needs two drafts, and the third never passes."""
    names = lab.random.sample(list(WORDS), 4)
    plans = [
        desk_plan(lab, "OK", words=150),
        desk_plan(lab, f"OK, but mend {marker(lab)}.", " OK\n"),
        desk_plan(lab, f"Not OK: {marker(lab)}.", "ok", "OK"),
        desk_plan(lab, "OK"),
    ]
    route = f"{names[0].title()},{names[1]}, {names[2]}, {names[0]}, {names[3].upper()}\n"
    return names, route, play(lab, route, dict(zip(names, plans, strict=True)))


@check
def routes(lab):
    """The router is asked once, and each desk that it names gets the message"""
    names, route, played = four_desks(lab)
    routed = requests(played, "router")
    expect(
        len(routed) == 1,
        f"For one message, {len(routed)} requests had `desks.ROUTER` as their system prompt, where "
        "one was expected.",
        hint="The router's reply decides which desks work.",
        at=AT,
    )
    hint = "Each request begins from nothing, so send it the whole message."
    expect_in(routed[0], "The router's request", {"the message": played.message}, hint)
    for desk in names:
        drafts = requests(played, "writer", desk)
        expect(
            drafts,
            f"The router replied `{route!r}`, and the {desk} desk was not asked for a draft.",
            hint="Split at the commas. A name may have capitals, or white space around it.",
            at=AT,
        )
        expect_in(drafts[0], f"The {desk} desk's request", {"the message": played.message}, hint)
    expect(
        not requests(played, "agent"),
        "Every name that the router gave was a desk's, and the one agent was asked as well.",
        hint="It is only for a message that the desks cannot take.",
        at="one_agent",
    )


@check
def reviews(lab):
    """Each draft is reviewed, and a desk gets one chance to mend it"""
    names, _, played = four_desks(lab)
    stories = (
        (1, "was named twice, and its first draft was OK"),
        (2, "had a first review that began “OK, but”, and then an OK with white space around it"),
        (2, "had two bad reviews"),
        (1, "had a first draft that was OK"),
    )
    for desk, (expected, story) in zip(names, stories, strict=True):
        plan = played.plans[desk]
        drafts, reviewed = requests(played, "writer", desk), requests(played, "reviewer", desk)
        expect(
            len(drafts) == len(reviewed) == expected,
            f"The {desk} desk {story}. It got {len(drafts)} requests for a draft and "
            f"{len(reviewed)} for a review, where {expected} of each was expected.",
            hint="A desk works once, and writes at most two drafts. Each is reviewed, and only "
            "the one word OK passes.",
            at=AT,
        )
        for attempt, draft in zip(reviewed, plan.drafts, strict=False):
            hint = "The reviewer must read the very text that the customer would get."
            expect_in(attempt, f"A review for the {desk} desk", {"the latest draft": draft}, hint)
        wanted = {
            "the message": played.message,
            "the first draft": plan.drafts[0],
            "its review": plan.reviews[0],
        }
        for attempt in drafts[1:]:
            hint = (
                "The model has no memory of its first try. Tell it what was wrong, and with what."
            )
            expect_in(attempt, f"The {desk} desk's second request", wanted, hint)


@check
def joins_in_order(lab):
    """The answer has what passed its review, in the router's order"""
    names, _, played = four_desks(lab)
    first, second, _, fourth = (played.plans[desk].drafts for desk in names)
    expect_parts(
        played,
        {
            "the first desk's slow draft": first[0],
            "the second desk's second draft": second[1],
            "a hand-over after two bad reviews (the second was a small “ok”)": hand_over(names[2]),
            "the fourth desk's draft": fourth[0],
        },
    )


@check
def fans_out(lab):
    """The desks work side by side"""
    names, _, played = four_desks(lab)
    steps = [[each for each in played.attempts if role_of(each.chat)[1] == d] for d in names]
    slowest = [max(each.seconds for each in step if each) for step in zip_longest(*steps)]
    allowed = requests(played, "router")[0].seconds + sum(slowest)
    firsts = [each[0].at for each in steps]
    expect(
        max(firsts) - min(firsts) <= SLACK_SECONDS,
        f"Of four desks, the last began {max(firsts) - min(firsts):.1f} s after the first. They "
        "should begin together.",
        hint="Start the work of all the desks before you wait for any of them.",
        at=AT,
    )
    expect(
        played.seconds <= allowed + SLACK_SECONDS,
        f"Four desks took {played.seconds:.1f} s. Side by side at every step, they need at most "
        f"{allowed:.1f} s.",
        hint="Reviews and second drafts can overlap too.",
        at=AT,
    )


@check
def survives_a_desk(lab):
    """A desk whose request fails hands over, and the others still answer"""
    names = lab.random.sample(list(WORDS), 3)
    plans = [desk_plan(lab, "OK"), desk_plan(lab, ERROR), desk_plan(lab, "OK")]
    plans[0].drafts = [ERROR]
    played = play(lab, ", ".join(names), dict(zip(names, plans, strict=True)))
    expect(
        {desk for _, desk in played.asked} <= {"", *names},
        "A desk was asked that the router had not named.",
        hint="Each desk costs two requests or more. Ask only those that this message needs.",
        at=AT,
    )
    expect_parts(
        played,
        {
            "the first desk's hand-over after a failed draft": hand_over(names[0]),
            "the second desk's hand-over after a failed review": hand_over(names[1]),
            "the third desk's draft": plans[2].drafts[0],
        },
    )
    expect(
        len(played.asked) == 6,
        f"With one draft and one review failing, three desks sent {len(played.asked) - 1} "
        "requests, where 5 were expected.",
        hint="The SDK has done its retries by then. A desk whose request fails stops.",
        at="except",
    )


@check
def is_as_strict_with_each_draft(lab):
    """A second draft is held to the same rules as a first"""
    names = lab.random.sample(list(WORDS), 3)
    plans = [
        desk_plan(lab, "ok", f"OK, but mend {marker(lab)}."),
        desk_plan(lab, "OK.", "OK."),
        desk_plan(lab, f"Mend {marker(lab)}.", ERROR),
    ]
    played = play(lab, ", ".join(names), dict(zip(names, plans, strict=True)))
    expect_parts(
        played,
        {
            "a hand-over after the reviews “ok” and “OK, but mend …”": hand_over(names[0]),
            "a hand-over after two reviews of “OK.”, with a full stop,": hand_over(names[1]),
            "a hand-over after a bad review and one whose request failed": hand_over(names[2]),
        },
    )


@check
def reviews_a_single_desk(lab):
    """A message for one desk is drafted and reviewed too"""
    desk, plan = lab.random.choice(list(WORDS)), desk_plan(lab, "OK")
    played = play(lab, desk, {desk: plan})
    expect(
        played.asked == [("router", ""), ("writer", desk), ("reviewer", desk)],
        f"The router named only {desk}. That desk's draft and its review were expected to follow, "
        f"and the requests were: {', '.join(role or 'another' for role, _ in played.asked)}.",
        hint="One desk works as it would among several.",
        at=AT,
    )
    expect_parts(played, {"that desk's draft": plan.drafts[0]})


@check
def falls_back(lab):
    """A message that the desks cannot take goes whole to the one agent"""
    known = lab.random.choice(list(WORDS))
    for route in (f"{known}, {lab.random.choice(['other', marker(lab)])}", "", ERROR):
        played = play(lab, route, {known: desk_plan(lab, "OK")})
        what = (
            "The router's request failed" if route is ERROR else f"The router replied `{route!r}`"
        )
        hint = "Unless every name is a desk's, no desk works, and `desks.one_agent` answers."
        expect(
            played.answer == played.whole and len(played.asked) == 2,
            f"{what}, and `answer` gave `{played.answer!r:.100}` after {len(played.asked)} "
            "requests. The one agent's answer was expected, after two.",
            hint=hint,
            at=AT,
        )
        for attempt in requests(played, "agent"):
            expect_in(attempt, "The one agent's request", {"the message": played.message}, hint)


@check
def survives_a_timeout(lab):
    """A request that times out counts as failed, like one that is refused"""
    desk = lab.random.choice(list(WORDS))
    played = play(lab, desk, {}, [Fault(kind="timeout", after=1, times=None)])
    expect_parts(played, {"a hand-over after a draft that timed out": hand_over(desk)})
    # The SDK tries three times. A router that tries more often is refused.
    played = play(lab, ERROR, {}, [Fault(kind="timeout", times=3)])
    expect(
        played.answer == played.whole,
        f"The router's request timed out, and `answer` gave `{played.answer!r:.100}`. The one "
        "agent's answer was expected.",
        hint="A timeout is an `anthropic.APIError` too.",
        at="except",
    )


@check
def compares(lab):
    """The program tries both the one agent and the workflow"""
    roles = {role_of(chat)[0] for chat in lab.program.requests}
    expect(
        {"agent", "router"} <= roles,
        "The program itself did not run both the one agent and the workflow.",
        hint="Keep the starter's main.py, which measures them.",
        at="measure",
    )


@picture
def timeline(lab):
    attempts = [each for each in lab.program.attempts if each.chat]
    roles = [role_of(each.chat)[0] for each in attempts]
    if "router" not in roles:
        return
    cut = len(roles) - 1 - roles[::-1].index("router")
    agents = [each for each in attempts[:cut] if role_of(each.chat)[0] == "agent"]
    spans = [Span(name="One agent", start=0, end=each.seconds) for each in agents[-1:]]
    steps = [
        Span(
            name=" ".join(reversed(role_of(each.chat))).strip() or "request",
            start=each.at - attempts[cut].at,
            end=each.at - attempts[cut].at + each.seconds,
            depth=1,
            is_error=not each.reply,
        )
        for each in sorted(attempts[cut:], key=lambda each: role_of(each.chat)[1])
    ]
    spans.append(Span(name="Workflow", start=0, end=max(each.end for each in steps)))
    yield Waterfall(title="The last message, answered both ways", spans=[*spans, *steps])
