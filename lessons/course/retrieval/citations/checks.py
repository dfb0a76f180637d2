import json
from functools import cache
from types import SimpleNamespace

from track.checks import (
    expect_a_search,
    expect_printed,
    hide_document,
    listed,
    made_up_word,
    one_line,
    public_documents,
    ranking,
    results_shown,
)
from track.model import SEARCH
from track.reading import passages_in

from lessons.lab.api import (
    Call,
    Raised,
    Reply,
    check,
    expect,
    explain,
    fail,
    picture,
    prepare,
    say,
    summary,
)

UNKNOWN = "I don't know. Please write to help@example.com."
FIELDS = {"text", "source", "quote"}
SUPPORT = ("is_supported", "ask")
REPLY = ("write_reply", "ask")


@cache
def unseen(lab):
    """Three leaflets, each with a word that finds it."""

    def leaflet(thing):
        word = made_up_word(lab)
        days, price, gate = lab.random.sample(range(21, 99), 3)
        loan = f"You can borrow a {thing} for {days} days."
        text = (
            f"{loan} The {word} deposit (in cash) is ${price}.05. Its drop-off is at gate {gate}."
        )
        title = f"The {word} {thing} scheme"
        id = f"{hide_document(lab, title, text)['name']}#1"
        return SimpleNamespace(
            id=id, word=word, title=title, loan=loan, text=text, days=days, price=price
        )

    return [leaflet(thing) for thing in ("ladder", "canoe", "piano")]


@prepare
def hide_leaflets(lab):
    unseen(lab)


@explain
def explain_other_fields(lab, crash):
    if crash.kind.endswith("ValidationError") and "claims" in crash.message:
        fail(
            "The model's claims did not fit your format. Each has three strings, named `text`, "
            "`source` and `quote`.",
            hint="The practice model goes by those names, and knows no others.",
            at=("Claim", "Answer"),
        )


def inner(schema, root):
    """A part of a schema, wherever it is defined."""
    if isinstance(schema, dict) and isinstance(schema.get("$ref"), str):
        schema = inner(root.get("$defs"), {}).get(schema["$ref"].rpartition("/")[2])
    return schema if isinstance(schema, dict) else {}


@check
def asks_for_claims(lab):
    """The model is asked for claims, each with a source and a quote"""
    expect_a_search(lab.program)
    schema = lab.program.requests[-1].answer_schema
    expect(
        schema,
        "The request has no format for the model's reply. From prose, your code cannot tell what "
        "rests on what.",
        hint="Step 1: give the request a format for its answer.",
        at=("responses.", "ask"),
    )
    outer = inner(schema.get("properties"), schema)
    claim = inner(inner(outer.get("claims"), schema).get("items"), schema)
    fields = inner(claim.get("properties"), schema)
    expect(
        outer.keys() == {"claims"} and fields.keys() == FIELDS,
        f"The answer's format has the fields {listed(outer)}, and a claim has {listed(fields)}. It "
        "should have only `claims`: a list, in which each has `text`, `source` and `quote`.",
        hint="The practice model goes by those names.",
        at=("Answer", "ask"),
    )
    expect(
        lab.program.requests[-1].system.strip(),
        "The request has no instructions, so a real model would not know what a claim should hold.",
        hint="Keep sending `INSTRUCTIONS`.",
        at=("responses.", "ask"),
    )
    found = results_shown(lab.program)
    expect(
        found and all("id" in each for each in found),
        "The search's result did not reach the model as JSON, with an `id` and a `text` for each "
        "passage.",
        hint="The practice model can cite an id only from there. Send the passages as the starter "
        "does.",
        at=("run_search(", "ask"),
    )


def play(lab, *turns):
    """Call `ask` with a model that takes these turns: replies, or functions that make one."""
    question = f"What can I borrow? My reference is {made_up_word(lab)}."

    def model(chat):
        taken = sum(turn.role == "assistant" for turn in chat.turns[chat.question_at :])
        turn = turns[min(taken, len(turns) - 1)]
        return turn(chat) if callable(turn) else turn

    lab.program.change(model)
    returned = lab.program.call("ask", question)
    expect(
        isinstance(returned, str),
        f"`ask` returned `{returned!r:.150}`, where a string was expected.",
        hint="Step 2: turn the answer into the text that the customer is shown.",
        at=REPLY,
    )
    requests = lab.program.last_call.requests
    expect(
        requests and question in requests[0].question,
        f"The check called `ask` with “{question}”, and the model was not sent that.",
        hint="Keep the starter's loop.",
        at="ask",
    )
    expect(
        lab.program.requests[0].question not in " ".join(each.text for each in requests[0].turns),
        "The check called `ask` again, and the model was still sent the earlier question.",
        hint="Each call may be another customer's, so it needs a list of items of its own.",
        at="ask",
    )
    return returned


def searching(*leaflets):
    return Reply(calls=tuple(Call(SEARCH, {"query": leaflet.word}) for leaflet in leaflets))


def a_passage_not_in(lab, chat):
    """The id and the first words of one that exists, and that no search has brought."""
    sent = " ".join(result.text for result in chat.results)
    unsent = [each for each in public_documents(lab) if f"{each['name']}#1" not in sent]
    document = (unsent or public_documents(lab))[0]
    return f"{document['name']}#1", " ".join(passages_in(document)[0].text.split()[:6])


def claiming(*claims):
    fields = [{name: getattr(claim, name) for name in sorted(FIELDS)} for claim in claims]
    return say(json.dumps({"claims": fields}))


def claim(lab, leaflet, quote, why, figures="", hint="", source=None):
    """Its text has a word of its own, by which the check knows it again."""
    word = made_up_word(lab)
    text = f"The {word} offer stands{figures}."
    source = leaflet.id if source is None else source
    return SimpleNamespace(word=word, text=text, source=source, quote=quote, why=why, hint=hint)


def shown(claim):
    return (
        f"the claim “{claim.text}”, with the source `{claim.source}` and the quote “{claim.quote}”"
    )


@cache
def trial(lab):
    """One conversation of three searches, which ends in claims of every kind."""
    first, second, third = unseen(lab)
    earlier = "Keep the passages of every search in the conversation."
    exact = "The quote may be any part of the passage's text, and the claim may be in other words."
    digits = "A number is a whole run of digits. Any other character ends it, a full stop too."
    sound = [
        claim(lab, third, third.loan, "is sound", f" for {third.days} days", exact),
        claim(lab, first, first.loan, "rests on the first of three searches", hint=earlier),
        claim(lab, second, second.text, "rests on the second of three searches", hint=earlier),
        claim(lab, third, "deposit (in cash) is", "has a quote of four words", hint=exact),
        claim(
            lab, third, third.text, "has only its quote's numbers", f" at ${third.price}", digits
        ),
        claim(
            lab,
            third,
            third.loan.replace(" a ", "  a\n"),
            "differs from its passage only in white space",
            hint="Make each run of white space one space before you compare.",
        ),
    ]
    source = "A source must be the id of a passage that a search returned in this conversation."
    quote = "The whole quote must be in the text of the passage that the claim names."
    figure = "Compare whole runs of digits: all of the claim's must be among the quote's."
    short = "A few words are found anywhere. Count them, going by the white space between them."
    unsound = [
        claim(lab, third, third.loan, "names no passage", hint=source, source="loans#7"),
        claim(lab, third, third.loan, "names no passage", hint=source, source=third.id[:-2]),
        unread := claim(lab, third, "", "names a passage that was not retrieved", hint=source),
        claim(lab, third, "Every loan is free of charge.", "has an invented quote", hint=quote),
        claim(lab, third, f"{third.loan} Or keep it.", "has a quote with more added", hint=quote),
        claim(lab, third, "You can a borrow", "has a quote that is out of order", hint=quote),
        claim(lab, third, third.loan.upper(), "has a quote in another case", hint=quote),
        claim(lab, third, first.loan, "quotes another passage than it names", hint=quote),
        claim(lab, third, third.title, "quotes the heading, and not the text", hint=quote),
        claim(lab, third, "", "has an empty quote", hint=short),
        claim(lab, third, "You  can  borrow", "has a quote of three words", hint=short),
        claim(lab, third, "Its drop-off is", "has a quote of three words", hint=short),
        *(
            claim(lab, third, third.loan, "has a number that its quote lacks", figures, figure)
            for figures in (
                " for 365 days",
                f" for {third.days // 10} days",
                f" for {third.price} days",
                f" for {third.days} days, or 100",
                " for part SP9001",
            )
        ),
        claim(
            lab, third, third.text, "has 5 where its quote has 05", f" at ${third.price}.5", figure
        ),
    ]

    def answer(chat):
        unread.source, unread.quote = a_passage_not_in(lab, chat)
        return claiming(unsound[0], *sound[:-1], *unsound[1:], sound[-1])

    returned = play(lab, searching(first, second), searching(third), answer)
    return SimpleNamespace(sound=sound, unsound=unsound, returned=returned)


@check
def cites_its_sources(lab):
    """A claim that its passage bears out is shown, with its source"""
    played = trial(lab)
    lines = [one_line(line) for line in played.returned.splitlines()]
    for each in played.sound:
        expect(
            each.word in played.returned,
            f"The model made {shown(each)}. It {each.why}, and `ask` left it out.",
            hint=each.hint,
            at=SUPPORT,
        )
        line = next(line for line in lines if each.word in line)
        expect(
            line == f"{each.text} [{each.source}]",
            f"`ask` returned the line “{line:.200}”, where “{each.text} [{each.source}]” was "
            "expected.",
            hint="Each claim has a line of its own: its text, then its source in square brackets.",
            at=REPLY,
        )


@check
def drops_what_is_not_supported(lab):
    """Any other claim is left out"""
    played = trial(lab)
    for each in played.unsound:
        expect(
            each.word not in played.returned,
            f"The model made {shown(each)}. It {each.why}, and `ask` passed it on.",
            hint=each.hint,
            at=SUPPORT,
        )
    lines = [one_line(line) for line in played.returned.splitlines() if line.strip()]
    expect(
        lines == [f"{each.text} [{each.source}]" for each in played.sound],
        f"`ask` returned “{played.returned:.300}”. It should be the {len(played.sound)} supported "
        "claims, once each and in the model's order, and nothing else.",
        hint="Print whatever you want to know about the others. The customer gets only these.",
        at=REPLY,
    )


def expect_unknown(lab, reply, when, hint, at=REPLY):
    try:
        returned = play(lab, reply)
    except Raised as raised:
        fail(f"When {when}, `ask` raised `{raised.crash.kind}`.", hint=hint, at=at)
    expect(
        returned.strip() == UNKNOWN,
        f"When {when}, `ask` returned `{returned!r:.200}`, where `UNKNOWN` was expected.",
        hint=hint,
        at=at,
    )


@check
def says_that_it_does_not_know(lab):
    """With no supported claim, the agent says that it does not know"""
    leaflet = unseen(lab)[2]
    hint = "Step 4: an empty reply tells the customer nothing."
    expect_unknown(lab, claiming(), "the model made no claims", hint)
    expect_unknown(
        lab,
        claiming(claim(lab, leaflet, leaflet.loan, "")),
        "the model made no search, and cited a passage from an earlier conversation",
        f"{hint} And each call of `ask` begins with nothing retrieved.",
        "ask",
    )


@check
def survives_a_reply_that_is_no_answer(lab):
    """So it does if the reply is cut short, or is a refusal"""
    cut = Reply(text='{"claims": [{"text": "You can bor', cut_short=True)
    refusal = Reply(text="I cannot help with that.", is_refusal=True)
    hint = "Step 5: half a JSON object cannot be parsed, and a refusal has none to parse."
    expect_unknown(lab, cut, "the model's reply was cut short", hint, ("responses.", "ask"))
    expect_unknown(lab, refusal, "the model refused to answer", hint)


def claims_made(program):
    try:
        claims = json.loads(program.answer)["claims"]
        return [{name: str(each[name]) for name in FIELDS} for each in claims]
    except (ValueError, KeyError, TypeError):
        return []


def is_borne_out(claim, program):
    sent = passages_in([use.value for use in program.uses_of(SEARCH)])
    return any(each.id == claim["source"] and claim["quote"] in each.text for each in sent)


@check
def prints_the_reply(lab):
    """The program prints the reply"""
    program = lab.program
    lines = [
        f"{each['text']} [{each['source']}]"
        for each in claims_made(program)
        if is_borne_out(each, program)
    ]
    expect_printed(program, " ".join(lines) or UNKNOWN)


@summary
def what_the_model_claimed(lab):
    for each in claims_made(lab.program):
        verdict = "supported" if is_borne_out(each, lab.program) else "not supported"
        yield f"The model claimed ({verdict}): {each['text']} [{each['source']}]"


@picture
def what_was_found(lab):
    yield from ranking("What the search found", results_shown(lab.program), "cannot be returned")
