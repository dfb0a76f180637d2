import math
from functools import cache
from operator import mul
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
    ranking,
    results_shown,
    search,
    spelled,
)
from track.model import SEARCH

from lessons.lab.api import check, expect, explain, fail, picture, prepare, summary

BATCH_SIZE, DIMENSIONS = 50, 256
FACT = "We ship overseas"
# It shares no telling word with the document that answers it.
PARAPHRASE = "How often should I oil my bike?"
BICYCLE = "Lubricate the bicycle chain and pedals every {} days."
RUG = "Shake it out of doors, and lay it flat again. " * 5


@cache
def unseen(lab):
    days, later = lab.random.sample(range(11, 60), 2)
    text = f"{BICYCLE.format(days)}\n\n## Saddle\nThe saddle is made of {made_up_word(lab)}."
    hide_document(lab, "Cycling", text)
    heading, new_heading, end, new_end = (made_up_word(lab) for _ in range(4))
    hide_document(lab, "Rugs", f"{RUG}Use {end}.\n\n## {heading}\nTurn the rug round in spring.")
    edits = {
        "one passage's text": (BICYCLE.format(days), BICYCLE.format(later)),
        "the last word of a long passage": (end, new_end),
        "only the heading of a passage": (heading, new_heading),
    }
    opening = f"This policy has the reference {made_up_word(lab)}."
    return SimpleNamespace(days=days, later=later, edits=edits, opening=opening)


@prepare
def hide_a_guide(lab):
    unseen(lab)


@explain
def explain_a_numpy_value(lab, crash):
    if crash.message.endswith(
        ("float32 is not JSON serializable", "ndarray is not JSON serializable")
    ):
        fail(
            f"A result of `{SEARCH}` holds a value of numpy's own, which JSON cannot carry.",
            hint="A score must be a plain `float`, and the model has no use for a vector.",
            at=SEARCH,
        )


def embedded(run):
    """Each text that a start or a call embedded, with its vector."""
    return [pair for batch in run.embedded for pair in batch]


def expect_batches(run, what):
    sizes = [len(batch) for batch in run.embedded]
    expect(
        max(sizes, default=0) <= BATCH_SIZE,
        f"{what}, one request had {max(sizes, default=0)} texts, where {BATCH_SIZE} is the most.",
        hint="A provider refuses a list that is too long. Send it in slices.",
        at="embed",
    )
    for _, vector in embedded(run):
        expect(
            len(vector) == DIMENSIONS,
            f"{what}, a request was for vectors of {len(vector):,} numbers, not {DIMENSIONS}.",
            hint="Every request must ask for the same `dimensions`.",
            at="embed",
        )
    return sizes


def beginnings(program, texts):
    """The vectors' first numbers, since all of them would be too much to send back."""
    vectors = program.embed(texts)
    try:
        return [[len(vector), *map(float, vector[:4])] for vector in vectors]
    except (TypeError, ValueError, KeyError):
        return repr(vectors)[:100]


@check
def embeds_in_batches(lab):
    """`embed` gives each text its vector, in as few requests as will do"""
    expect(lab.program.defines("embed"), "Your program has no function named `embed`.")
    for count in (2 * BATCH_SIZE + 1, 0):
        texts = [f"The {made_up_word(lab)}\nguide. " for _ in range(count)]
        found, what = lab.program.probe(beginnings, texts), f"Given {count} texts"
        expect(
            isinstance(found, list),
            f"{what}, `embed` returned `{found}`, where a list of vectors was expected.",
            hint="Each vector is the `embedding` of one item of a response's `data`.",
            at="embed",
        )
        sizes, needed = expect_batches(lab.program.last_call, what), math.ceil(count / BATCH_SIZE)
        sent = dict(embedded(lab.program.last_call))
        expect(
            len(found) == count == sum(sizes),
            f"{what}, `embed` sent {sum(sizes)} and returned {len(found)} vectors.",
            hint="Each text is sent once. Mind the last batch, which is not full.",
            at="embed",
        )
        for text in texts:
            expect(
                text in sent,
                f"{what}, `embed` did not send `{text!r}` as it is.",
                hint="Each text is sent once, with its own case and white space.",
                at="embed",
            )
        expect(
            len(sizes) == needed,
            f"{what}, `embed` made {len(sizes)} requests, where {needed} would do.",
            hint="`input` takes a list. Every request is a wait, and counts towards a rate limit.",
            at="embed",
        )
        for text, (size, *numbers) in zip(texts, found, strict=True):
            expect(
                size == DIMENSIONS and math.dist(numbers, sent[text][:4]) < 1e-4,
                f"{what}, `embed` did not return each one's own vector in its place.",
                hint="The vectors come back in the order of the texts. Keep that order.",
                at="embed",
            )


def all_passages(program):
    import library

    return library.load_passages()


@cache
def passages(lab):
    return lab.program.probe(all_passages)


@cache
def vectors(lab):
    """The vector that the first start was sent for each passage, by its id."""
    sent, found = [(one_line(text), vector) for text, vector in embedded(lab.program)], {}
    for passage in passages(lab):
        its = [(text, vector) for text, vector in sent if passage["text"] in text]
        expect(
            its,
            f"The text of the passage `{passage['id']}` was never embedded.",
            hint="Step 2: every passage needs a vector before a search can find it.",
            at=("passages", SEARCH),
        )
        expect(
            len(its) == 1,
            f"The passage `{passage['id']}` was embedded {len(its)} times in one run.",
            hint="Each time is paid for. Keep the vectors.",
            at=("passages", SEARCH),
        )
        expect(
            passage["heading"] in its[0][0],
            f"The passage `{passage['id']}` was embedded without its heading, "
            f"“{passage['heading']}”.",
            hint="A passage's text often does not say what it is about.",
            at=("passages", SEARCH),
        )
        found[passage["id"]] = its[0][1]
    return found


@check
def embeds_every_passage(lab):
    """Every passage is embedded once, with its heading"""
    sizes = expect_batches(lab.program, "As your program ran")
    expect(
        len(sizes) <= math.ceil(len(vectors(lab)) / BATCH_SIZE) + 2,
        f"Your program made {len(sizes)} requests to embed {len(vectors(lab))} passages.",
        hint="Hand all the passages' texts over together, so that they go in batches.",
        at="passages",
    )


def expect_nearest(lab, query):
    found, call = search(lab, query), spelled(SEARCH, query)
    sent = embedded(lab.program.last_call)
    expect(
        [text for text, _ in sent] == [query],
        f"{call} embedded {len(sent)} texts. It should embed one: the query, as it is.",
        hint="Step 3: the passages have their vectors already. Compare the query's with those.",
        at=SEARCH,
    )
    expect_batches(lab.program.last_call, f"In {call}")
    cosines = {id: sum(map(mul, vector, sent[0][1])) for id, vector in vectors(lab).items()}
    best = sorted(cosines, key=cosines.get, reverse=True)[:LIMIT]
    ids = [each["id"] for each in found]
    expect(
        len(set(ids)) == LIMIT
        and all(
            abs(cosines.get(a, 9) - cosines[b]) < 0.006 for a, b in zip(ids, best, strict=True)
        ),
        f"{call} returned {listed(ids)}. The nearest passages, best first, are {listed(best)}.",
        hint="The nearest have the highest similarity, however low that is. Look at the order, "
        "and at where you cut.",
        at=SEARCH,
    )
    by_id = {passage["id"]: passage for passage in passages(lab)}
    for each in found:
        expect(
            abs(each["score"] - cosines[each["id"]]) < 0.006,
            f"{call} gave `{each['id']}` the score {each['score']:.3f}. Its cosine similarity to "
            f"the query is {cosines[each['id']]:.3f}.",
            hint="Each result carries its own passage's score.",
            at=SEARCH,
        )
        expect(
            each == by_id[each["id"]] | {"score": each["score"]},
            f"{call} returned `{each!r:.200}`. That is not the passage with only a `score` added.",
            hint="The model is sent all of it. It needs the text, and cannot read a vector.",
            at=SEARCH,
        )


@check
def finds_the_nearest(lab):
    """A search embeds only its query, and returns the three nearest passages"""
    expect_nearest(lab, f"Is my bike's seat {made_up_word(lab)}?")
    # Nothing is near to this one, and the nearest come back all the same.
    expect_nearest(lab, "mythology")


@check
def allows_a_blank_query(lab):
    """A blank query finds nothing"""
    for query in ("", " \n"):
        found = search(lab, query)
        expect(
            not found,
            f"{spelled(SEARCH, query)} returned {len(found)} passages, where none was expected.",
            hint="There is nothing in it to embed.",
            at=SEARCH,
        )


@check
def answers_a_paraphrase(lab):
    """The agent answers a question that is put in other words"""
    expect_a_search(lab.program)
    expect_printed(lab.program, lab.program.answer)
    hint = f"`ask` should give the agent your `{SEARCH}`."
    expect_answer(lab, f"{unseen(lab).days} days", PARAPHRASE, hint=hint)


def edit_documents(program, edits, opening):
    import sqlite3

    shop = sqlite3.connect("shop.db")
    shop.executemany("UPDATE documents SET text = replace(text, ?, ?)", edits)
    # The document's other passages then have other ids.
    shop.execute("UPDATE documents SET text = ? || text WHERE name = 'returns'", [f"{opening}\n"])
    # Every later passage then has another place in the list.
    shop.execute("DELETE FROM documents WHERE name = 'refunds'")
    shop.commit()
    shop.close()


def embedded_on_a_restart(program, context):
    program.restart(PARAPHRASE, context=context)
    return [one_line(text) for text, _ in embedded(program.last_call) if text != PARAPHRASE]


@check
def embeds_only_what_changed(lab):
    """A later run embeds only the passages that have changed, and answers from them"""
    hidden, program = unseen(lab), lab.program
    program.probe(edit_documents, list(hidden.edits.values()), hidden.opening)
    texts = embedded_on_a_restart(
        program, "The check edited documents, and ran your program again."
    )
    changes = {f"edited {what}": new for what, (_, new) in hidden.edits.items()}
    changes["added a passage"] = hidden.opening
    for what, new in changes.items():
        expect(
            any(new in text for text in texts),
            f"The check {what}, and ran your program again. The new text was not embedded, so "
            "searches cannot go by it.",
            hint="What is a vector saved under? That must change whenever anything that was "
            "embedded does.",
            at=("embed_once", "passages"),
        )
    again = [text for text in texts if not any(new in text for new in changes.values())]
    expect(
        not again,
        "The check edited three passages, added one, removed a document, and ran your program "
        f"again. It embedded {len(again)} others that had not changed.",
        hint="Step 4: save what you embed, and send only what has not been saved. A passage that "
        "has only moved, or has another id, needs no new vector.",
        at=("embed_once", "passages"),
    )
    new = BICYCLE.format(hidden.later)
    expect(
        f"{hidden.later} days" in program.last_call.answer,
        f"The check edited a passage to say “{new}” On a second run, “{PARAPHRASE}” was answered "
        f"with “{program.last_call.answer:.150}”",
        hint="Saved vectors and new ones must end up in the order of the passages.",
        at=("embed_once", "passages"),
    )
    again = embedded_on_a_restart(program, "The check ran your program a third time.")
    expect(
        not again,
        "The check ran your program a third time, with nothing changed since the second. It "
        f"embedded {len(again)} passages, where none was expected.",
        hint="What a later run embeds must be kept too, along with what was saved before.",
        at=("embed_once", "passages"),
    )


@summary
def what_was_embedded(lab):
    sizes = [len(batch) for batch in lab.program.embedded]
    yield f"Texts in each request for embeddings: {', '.join(map(str, sizes[:12])) or 'no request'}"


@picture
def what_was_found(lab):
    yield from ranking("What the search found", results_shown(lab.program), FACT)
