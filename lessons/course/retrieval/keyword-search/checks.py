from functools import cache
from itertools import pairwise
from types import SimpleNamespace

from track.checks import (
    LIMIT,
    expect_a_search,
    expect_answer,
    expect_printed,
    hide_document,
    listed,
    made_up_word,
    one_line,
    public_documents,
    ranking,
    results_shown,
    search,
    spelled,
)
from track.model import SEARCH

from lessons.lab.api import Raised, check, expect, explain, fail, picture, prepare, summary

SYNTAX_HINT = "What follows `MATCH` is in FTS5's own language, even as a parameter. See step 4."
NO_WORDS_HINT = "An empty expression is an error in FTS5's language. See step 5."
SYNTAX_ERRORS = ("fts5: syntax error", "unterminated string", "unknown special query")
# Each means something in FTS5's language, or in SQL.
AWKWARD = ('12" {}', "{}'s", '"{}"?', "NOT {}", "{} AND zzz", "OR {} NEAR(", "size:{}", "-{}*")
AWKWARD += ("zzz,{}", "{}'); DROP TABLE pages; --")
PADDING = "Wipe it down once a week. Keep it somewhere dry. " * 12


@cache
def unseen(lab):
    brand, rare, shared, extra, last = (made_up_word(lab) for _ in range(5))
    minutes, code = lab.random.randint(11, 59), f"QZ{lab.random.randint(1000, 9999)}"
    size, serial = f"Q{lab.random.randint(2, 9)}", str(lab.random.randint(10_000, 99_999))
    # The best match is neither the first nor the last, by its row or by its length.
    trays = [f"A {shared} tray." + " It stacks." * number for number in range(7)]
    trays[3] += f" It has {extra} handles."
    trays = [hide_document(lab, "Tray", text) for text in trays]
    return SimpleNamespace(
        **{"brand": brand, "rare": rare, "shared": shared, "extra": extra, "last": last},
        minutes=minutes,
        odd_words=("brûlée", code, size, serial),
        best_tray=trays[3],
        torch=hide_document(
            lab, "Torch", f"For brûlée. Model {code}, size {size}, no. {serial}. Needs polishing."
        ),
        vase=hide_document(lab, "Vase", f"The glaze is {rare}."),
        stool=hide_document(lab, "Stool", f"{PADDING}\n\nThe varnish is {last}."),
        toaster=hide_document(
            lab, f"{brand.title()} toaster", f"The timer runs for up to {minutes} minutes."
        ),
    )


@prepare
def hide_documents(lab):
    unseen(lab)


@explain
def explain_a_broken_query(lab, crash):
    if any(words in crash.message for words in SYNTAX_ERRORS):
        fail(
            f"FTS5 could not read the query: `{crash.message:.100}`. The customer's own "
            "punctuation reached it.",
            hint=SYNTAX_HINT,
            at=crash.place,
        )


def find(lab, query):
    return search(lab, query, texts=("name", "title", "text"))


def names(found):
    return [each["name"] for each in found]


def expect_found(lab, query, document, why, hint):
    found = find(lab, query)
    expect(
        document["name"] in names(found),
        f"{spelled(SEARCH, query)} found {listed(names(found))}. It should find "
        f"`{document['name']}`, {why}.",
        hint=hint,
        at=SEARCH,
    )
    return found


def find_or_explain(lab, query, hint):
    try:
        return find(lab, query)
    except Raised as raised:
        fail(
            f"{spelled(SEARCH, query)} raised `{raised.crash.kind}: {raised.crash.message:.100}`. "
            "No query may break the search.",
            hint=hint,
            at=("match_expression", SEARCH),
        )


@check
def finds_a_document(lab):
    """A word in a document's title or text finds that document, and no other"""
    hidden = unseen(lab)
    hint = "Steps 1 and 2: index the whole title and text of every document, then search both."
    for word, document, where in (
        (hidden.rare, hidden.vase, "text"),
        (hidden.last, hidden.stool, "last line"),
        (hidden.brand.upper(), hidden.toaster, "title"),
    ):
        found = expect_found(lab, word, document, f"which has that word in its {where}", hint)
        expect(
            len(found) == 1,
            f"{spelled(SEARCH, word)} found {listed(names(found))}. Only one document has "
            "that word.",
            hint="Return each document that matches once, and none that does not.",
            at=SEARCH,
        )
        for key in ("title", "text"):
            expect(
                one_line(found[0][key]) == one_line(document[key]),
                f"The `{key}` that came back for `{document['name']}` is “{found[0][key]:.80}”, "
                f"which is not that document's whole {key}.",
                hint="The model can answer only from what it is sent.",
                at=SEARCH,
            )


@check
def finds_other_forms(lab):
    """Another form of a word finds it too"""
    expect_found(
        lab,
        "polished",
        unseen(lab).torch,
        "which says “polishing”",
        "Look at how the recipes' table is told to split its text into words.",
    )


@check
def offers_the_search(lab):
    """The model is given the search, and not the documents"""
    program = lab.program
    expect_a_search(program)
    tool = program.tools[SEARCH]
    expect(
        tool.description.strip(),
        f"`{SEARCH}` has no description, so a real model would not know when to use it.",
        hint="Say what it searches.",
        at="tools",
    )
    expect(
        tool.required == ["query"] and tool.parameters["query"].get("type") == "string",
        f"The schema of `{SEARCH}` should require one argument, a string named `query`. It is "
        f"`{tool.schema!s:.200}`.",
        hint="agent.py looks for the argument under that name.",
        at="tools",
    )
    expect(
        tool.schema.get("type") == "object",
        f"The schema of `{SEARCH}` does not say that its `type` is `object`.",
        hint="A tool's arguments arrive together, as one JSON object.",
        at="tools",
    )
    expect_no_documents_pasted(lab, program.requests)


def expect_no_documents_pasted(lab, requests):
    prompt = one_line(" ".join(f"{chat.system} {chat.question}" for chat in requests))
    pasted = [each for each in public_documents(lab) if one_line(each["text"])[-60:] in prompt]
    expect(
        not pasted,
        f"The prompt still holds {len(pasted)} of the documents, and every request pays for them.",
        hint="Step 3: documents reach the model only as the results of a search.",
        at="ask",
    )


@check
def ranks_the_best_first(lab):
    """The three best come back, with the highest score first"""
    hidden = unseen(lab)
    query = f"{hidden.shared} {hidden.extra}"
    found = find(lab, query)
    expect(
        len(set(names(found))) == LIMIT,
        f"Seven documents match {spelled(SEARCH, query)}, and it found {listed(names(found))}. "
        f"It should find {LIMIT}.",
        hint="A document with only one of the words is still a match.",
        at=SEARCH,
    )
    expect(
        found[0]["name"] == hidden.best_tray["name"],
        f"{spelled(SEARCH, query)} found {listed(names(found))}. The first should be "
        f"`{hidden.best_tray['name']}`, the only document with both words.",
        hint="Sort before you cut. Mind the sign: `bm25` gives a better match a lower number.",
        at=SEARCH,
    )
    scores = [each["score"] for each in found]
    expect(
        scores[0] > scores[1] and all(first >= second for first, second in pairwise(scores)),
        f"The scores for {spelled(SEARCH, query)} are {[round(each, 2) for each in scores]}. A "
        "better match should have a higher one.",
        hint="`bm25` gives a better match a lower number.",
        at=SEARCH,
    )


@check
def survives_any_query(lab):
    """Punctuation, and words such as `NOT`, do not break a search"""
    hidden = unseen(lab)
    for query in (form.format(hidden.rare) for form in AWKWARD):
        found = find_or_explain(lab, query, SYNTAX_HINT)
        expect(
            hidden.vase["name"] in names(found),
            f"{spelled(SEARCH, query)} found {listed(names(found))}. It should find "
            f"`{hidden.vase['name']}`, which has the word “{hidden.rare}”.",
            hint="One word in common is enough, and punctuation only separates words.",
            at=("match_expression", SEARCH),
        )


@check
def uses_every_word(lab):
    """Any word of a query counts, with its digits and accents"""
    hidden = unseen(lab)
    long_query = " ".join([*(made_up_word(lab) for _ in range(40)), hidden.rare])
    hint = "A word is any run of letters and digits, however short, and the query may have many."
    expect_found(lab, long_query, hidden.vase, "which has the last of those 41 words", hint)
    for word in hidden.odd_words:
        expect_found(lab, word, hidden.torch, "which has that word", hint)


@check
def finds_nothing(lab):
    """A query with no words, or none that a document has, finds nothing"""
    for query in (made_up_word(lab), "", ' "?! '):
        found = find_or_explain(lab, query, NO_WORDS_HINT)
        expect(
            not found,
            f"{spelled(SEARCH, query)} found {listed(names(found))}, where an empty list was "
            "expected.",
            hint="A document that has nothing to do with the question can only mislead the model.",
            at=SEARCH,
        )
    word = unseen(lab).rare
    found = find(lab, word[:-1])
    expect(
        not found,
        f"{spelled(SEARCH, word[:-1])} found {listed(names(found))}. No document has that word, "
        f"though one has “{word}”.",
        hint="Match whole words, or “pin” would find “pint”. Stemming sees to their other forms.",
        at=("match_expression", SEARCH),
    )


@check
def answers_from_the_documents(lab):
    """The agent answers from a document that you have not seen"""
    hidden = unseen(lab)
    expect_answer(
        lab,
        f"{hidden.minutes} minutes",
        f'How long does the "{hidden.brand.title()}" toaster\'s timer run?',
        hint="`ask` passes its own question to the agent, and returns the agent's answer.",
    )
    expect_no_documents_pasted(lab, lab.program.last_call.requests)
    expect_printed(lab.program, lab.program.answer)


@summary
def what_was_sent(lab):
    if found := [str(each.get("name")) for each in results_shown(lab.program)]:
        yield f"Found: {', '.join(found)}"
    yield f"Input tokens: {sum(chat.tokens for chat in lab.program.requests)}"


@picture
def what_was_found(lab):
    yield from ranking("What the search found", results_shown(lab.program), "fits a laptop")
