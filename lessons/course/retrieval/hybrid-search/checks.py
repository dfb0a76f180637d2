from collections import Counter
from datetime import date, timedelta
from functools import cache
from types import SimpleNamespace

from track.checks import (
    LIMIT,
    expect_a_search,
    expect_dictionaries,
    expect_printed,
    hide_document,
    listed,
    made_up_word,
    one_line,
    ranking,
    results_shown,
    search,
    spelled,
)
from track.model import SEARCH

from lessons.lab.api import check, expect, picture, prepare

DEPTH, K = 10, 60
CROWD = 101
TODAY = "2026-06-15"
FACT = "SP2093"


@cache
def unseen(lab):
    """Notices about a locker, whose code depends on the reader and the day."""
    word, code = made_up_word(lab), f"QZ{lab.random.randint(1000, 9999)}"
    # So far ahead that no real clock has reached it.
    first = date(2200, 1, 1) + timedelta(days=lab.random.randrange(3000))
    days = [str(first + timedelta(days=days)) for days in (-1, 0, 40, 41)]
    codes = iter(lab.random.sample(range(10_000, 99_999), 20))

    def notice(audience, starts="2024-01-01", ends=None, more=""):
        number = next(codes)
        text = f"The code for the {word} locker is {number}.{more}"
        return hide_document(lab, "Lockers", text, audience, starts, ends) | {"code": str(number)}

    # More than a hundred passages that no reader here may read, and that match better. They are
    # all one text, which is embedded once.
    rare = made_up_word(lab)
    hide_document(lab, rare, f"## {rare}\n{rare}\n" * CROWD, "auditor")
    return SimpleNamespace(
        rare=rare,
        crowded_out=hide_document(lab, "Paint", f"The {rare} paint dries in an hour."),
        query=f"What is the code for the {word} locker?",
        days=days,
        # These outrank the public notices, which say more, and so fill both rankings.
        for_staff=[notice("staff") for _ in range(DEPTH)],
        for_managers=notice("manager"),
        until=notice("public", ends=days[0], more=" Shut it afterwards."),
        between=notice("public", days[1], days[2], " Shut it afterwards."),
        after=notice("public", days[3], more=" Shut it afterwards."),
        part=hide_document(lab, "Garden", f"{code} is a trowel for weeding flower beds."),
        # Its keyword finds the trowel, and its meaning finds much else.
        part_query=f"{code} money reimbursement repayment expenses",
    )


@prepare
def hide_notices(lab):
    unseen(lab)


def fused(rankings):
    scores = Counter()
    for ids in rankings:
        scores.update({id: 1 / (K + rank) for rank, id in enumerate(ids, 1)})
    return scores


def is_ranked_as(found, scores, count):
    """Passages with equal scores may come in any order."""
    best = sorted(scores.values(), reverse=True)[:count]
    return len({each["id"] for each in found}) == len(found) == len(best) and all(
        abs(each["score"] - score) < 1e-4 and abs(scores[each["id"]] - score) < 1e-4
        for each, score in zip(found, best, strict=True)
    )


def in_words(pairs):
    return ", ".join(f"`{id:.30}` {score:.4f}" for id, score in list(pairs)[:8]) or "nothing"


def scored(found):
    return in_words((each["id"], each["score"]) for each in found)


@check
def fuses_rankings(lab):
    """`fuse` adds up 1 / (60 + rank) for each passage"""
    a, b, c, d, e = lab.random.sample("abcdefghjk", 5)
    for rankings in ([[a, b, c], [d, c, b, e]], [[a], [b, a], [c, d, b]], [[], [a, b]], [[], []]):
        # Their old scores are on unlike scales, and their texts are the same.
        given = [
            [{"id": id, "text": "Same.", "score": 30**n - rank} for rank, id in enumerate(ids)]
            for n, ids in enumerate(rankings)
        ]
        found, scores = lab.program.call("fuse", given), fused(rankings)
        expect_dictionaries(found, "`fuse`", ("id", "text"), "fuse", numbers=("score",))
        expect(
            is_ranked_as(found, scores, len(scores)),
            f"For rankings with the ids `{rankings}`, `fuse` gave {scored(found)}. It should give "
            f"{in_words(scores.most_common())}.",
            hint="Ranks count from 1, and only the rank counts. Each id comes once, best first.",
            at="fuse",
        )
        for each in found:
            expect(
                abs(each["score"] - scores[each["id"]]) < 1e-8,
                f"`fuse` gave the score {each['score']}, where {scores[each['id']]} was expected.",
                hint="Fused scores lie close together, so leave them unrounded.",
                at="fuse",
            )


def both_rankings(program, query):
    """What the given indexes find, whatever the program has done with its own."""
    import keywords
    import library
    import meaning

    if not hasattr(library, "indexes"):
        passages = library.load_passages()
        library.indexes = keywords.KeywordIndex(passages), meaning.MeaningIndex(passages)
    return [[[each["id"], each["score"]] for each in i.search(query)] for i in library.indexes]


@cache
def rankings_for(lab, query):
    return lab.program.probe(both_rankings, query)


@cache
def documents(lab):
    return {each["name"]: each for each in lab.shop.rows("documents")}


def document_of(lab, id):
    return documents(lab).get(id.partition("#")[0])


def objection(document, reader, today):
    if document["audience"] not in ("public", reader):
        return f"whose audience is `{document['audience']}`"
    if today < document["starts"]:
        return f"which starts on {document['starts']}"
    return f"which ended on {document['ends']}" if (document["ends"] or today) < today else ""


def allowed_rankings(lab, query, reader, today):
    return [
        [pair for pair in pairs if not objection(document_of(lab, pair[0]), reader, today)][:DEPTH]
        for pairs in rankings_for(lab, query)
    ]


def find(lab, *arguments):
    """What `search` returns, once it is known to hold nothing that the reader may not read."""
    found = search(lab, *arguments, function="search")
    for each in found:
        document = document_of(lab, each["id"])
        why = objection(document, *arguments[1:]) if document else "which is no passage's id"
        expect(
            not why,
            f"{spelled('search', *arguments)} returned `{each['id']:.40}`, {why}.",
            hint="Steps 3 and 4: neither ranking may keep what this reader may not read today.",
            at=("may_read", "search"),
        )
    return found


def expect_among(found, document, arguments, why, hint):
    ids = [each["id"] for each in found]
    expect(
        f"{document['name']}#1" in ids,
        f"{spelled('search', *arguments)} returned {listed(ids)}. It should include "
        f"`{document['name']}#1`, {why}.",
        hint=hint,
        at="search",
    )


@check
def finds_a_part_number(lab):
    """A search finds a part number, and a paraphrase"""
    hidden = unseen(lab)
    arguments = (hidden.part_query, "customer", TODAY)
    found = search(lab, *arguments, function="search")
    hint = "Step 2: fuse the rankings of both indexes."
    expect_among(found, hidden.part, arguments, "the one passage with that number", hint)
    [nearest, _] = allowed_rankings(lab, *arguments)[1][0]
    expect(
        nearest in [each["id"] for each in found],
        f"{spelled('search', *arguments)} did not return `{nearest}`, the nearest in meaning.",
        hint=hint,
        at="search",
    )


@check
def keeps_to_the_audience(lab):
    """A reader gets public passages, and those for their own role"""
    hidden = unseen(lab)
    for reader in ("customer", "staff", "visitor", "", "ex-staff", "Staff"):
        find(lab, hidden.query, reader, TODAY)
    arguments = (hidden.query, "manager", TODAY)
    why, hint = "which is for managers", "Filter first, and only then cut a ranking short."
    expect_among(find(lab, *arguments), hidden.for_managers, arguments, why, hint)
    arguments = (hidden.query, "customer", TODAY)
    why = f"which is public, though {DEPTH} passages for staff match better"
    expect_among(find(lab, *arguments), hidden.until, arguments, why, hint)
    arguments = (hidden.rare, "customer", TODAY)
    why = f"which is public, though {CROWD} passages for auditors match better"
    expect_among(find(lab, *arguments), hidden.crowded_out, arguments, why, hint)


@check
def keeps_to_the_dates(lab):
    """A passage is found from its first day to its last, and on no other"""
    hidden = unseen(lab)
    notices = (hidden.until, hidden.between, hidden.between, hidden.after)
    for day, notice in zip(hidden.days, notices, strict=True):
        arguments = (hidden.query, "customer", day)
        why = f"whose `starts` is {notice['starts']} and whose `ends` is {notice['ends']}"
        hint = "Both of those days count, and a passage with no end stays in force."
        expect_among(find(lab, *arguments), notice, arguments, why, hint)
    find(lab, "What is the code for the side door of the warehouse?", "staff", TODAY)


def keyword_ranking(program, query, sources):
    import keywords
    import library

    passages = [each for each in library.load_passages() if each["source"] in sources]
    return [each["id"] for each in keywords.KeywordIndex(passages).search(query)]


def scores_if_indexed_apart(lab, query, reader):
    """An index of only what a reader may read is right too, and BM25 weighs its words otherwise."""
    sources = [name for name, each in documents(lab).items() if not objection(each, reader, TODAY)]
    by_meaning = [id for id, _ in allowed_rankings(lab, query, reader, TODAY)[1]]
    return fused([lab.program.probe(keyword_ranking, query, sources)[:DEPTH], by_meaning])


@check
def fuses_ten_of_each(lab):
    """The results are the best three from ten allowed passages of each ranking"""
    hidden = unseen(lab)
    queries = (hidden.part_query, hidden.query, "cost of a return for a chair", "")
    for query, reader in zip(queries, ("customer", "staff", "customer", "staff"), strict=True):
        found, rankings = (
            find(lab, query, reader, TODAY),
            allowed_rankings(lab, query, reader, TODAY),
        )
        scores = fused([id for id, _ in pairs] for pairs in rankings)
        expect(
            is_ranked_as(found, scores, LIMIT)
            or is_ranked_as(found, scores_if_indexed_apart(lab, query, reader), LIMIT),
            f"{spelled('search', query, reader, TODAY)} gave {scored(found)}. It should give "
            f"{in_words(scores.most_common(LIMIT))}.",
            hint=f"For each index: filter, then keep the first {DEPTH}. Then fuse, and cut again.",
            at="search",
        )


def ask_on(program, day, question, reader):
    import datetime

    import time_machine

    with time_machine.travel(datetime.datetime.fromisoformat(f"{day}T12:00").timestamp()):
        return program.ask(question, reader)


@check
def asks_for_this_reader_today(lab):
    """`ask` searches for its own reader, on the day that it is called"""
    hidden, program = unseen(lab), lab.program
    expect(program.defines("ask"), "Your program has no function named `ask`.")
    notices = [*hidden.for_staff, hidden.for_managers, hidden.until, hidden.between, hidden.after]
    during, later = (str(date.fromisoformat(day) + timedelta(days=20)) for day in hidden.days[1::2])
    for day, reader, wanted in (
        (during, "manager", hidden.for_managers),
        (during, "customer", hidden.between),
        (later, "customer", hidden.after),
    ):
        question = f"I am staff. {hidden.query}"
        answer = program.probe(ask_on, day, question, reader)
        call = f"On {day}, by the program's clock, {spelled('ask', question, reader)}"
        sent = " ".join(use.text for use in program.last_call.uses_of(SEARCH))
        for notice in notices:
            why = objection(notice, reader, day)
            expect(
                not why or f"is {notice['code']}" not in sent,
                f"{call} sent the model `{notice['name']}#1`, {why}.",
                hint="Step 5: the reader is `ask`'s own argument. Read the date at each call.",
                at="ask",
            )
        expect(
            f"is {wanted['code']}" in sent and program.last_call.answer in one_line(answer),
            f"{call} returned `{answer!r:.150}`. The model should be sent `{wanted['name']}#1`, "
            "and its answer returned.",
            hint="Step 5: search at every call, for `ask`'s own reader and with today's date.",
            at="ask",
        )
    expect_a_search(program)
    expect_printed(program, program.answer)


def texts_by_id(program):
    import library

    return {each["id"]: each["text"] for each in library.indexes[0].passages}


@picture
def how_it_was_ranked(lab):
    for query in [use.arguments["query"] for use in lab.program.uses_of(SEARCH)[:1]]:
        rankings = allowed_rankings(lab, query, "customer", TODAY)
        texts = lab.program.probe(texts_by_id)
        for title, pairs in zip(("By keyword", "By meaning"), rankings, strict=True):
            found = [{"id": id, "score": score, "text": texts[id]} for id, score in pairs[:5]]
            yield from ranking(f"{title}: {query}", found, FACT)
    yield from ranking("What your search returned", results_shown(lab.program), FACT)
