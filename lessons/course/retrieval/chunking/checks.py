from functools import cache
from itertools import permutations
from types import SimpleNamespace

from track.checks import (
    LIMIT,
    expect_a_search,
    expect_answer,
    expect_dictionaries,
    expect_printed,
    hide_document,
    listed,
    made_up_word,
    one_line,
    public_documents,
    ranking,
    results_shown,
)
from track.reading import sections_of, sentences_of

from lessons.lab.api import Raised, check, expect, picture, prepare, summary

SPLIT = "split_document"
MAX_WORDS, OVERLAP = 60, 20
KEYS = ("id", "source", "heading", "text")
# None of these opens a section.
LAST_LINES = ("E1 ## E2", "### E3", "    ## E4", "##E5", "# E6")


@cache
def unseen(lab):
    """A manual whose answer lies across word 60, and names the product only in its title."""
    brand, rival = made_up_word(lab).title(), made_up_word(lab).title()
    minutes = lab.random.sample(range(11, 60), 2)
    for name, number in zip((rival, brand), minutes, strict=True):
        opening = "Stand it on a firm table. " * 9
        fact = f"Let the dough rise under a cloth for {number} minutes."
        text = f"## Baking\n{opening}\n{fact}\n{'Clear up the flour. ' * 5}"
        hide_document(lab, f"{name} breadmaker", text)
    return SimpleNamespace(brand=brand, minutes=minutes[1])


@prepare
def hide_manuals(lab):
    unseen(lab)


def numbered(letter, count):
    """Words that all differ, so that a passage shows where it was cut from."""
    return [f"{letter}{number}{'.' * (number % 13 == 0)}" for number in range(1, count + 1)]


def in_lines(words):
    ends = ("\n\n" if n % 26 == 0 else "\n" if n % 7 == 0 else " " for n in range(1, 999))
    return "".join(word + end for word, end in zip(words, ends, strict=False)).strip()


def split(lab, text, name="sample", title="Sample"):
    found = lab.program.call(SPLIT, {"name": name, "title": title, "text": text})
    expect_dictionaries(found, f"`{SPLIT}`", KEYS, SPLIT)
    return found


def span(words):
    ends = words if len(words) < 2 else [words[0], words[-1]]
    return f"“{' … '.join(word[:20] for word in ends)}”" if words else "an empty one"


def expect_well_cut(words, passages, what, at):
    pieces = [passage["text"].split() for passage in passages]
    size = "one word" if len(words) == 1 else f"{len(words)} words"
    given = f"The check gave `{SPLIT}` {what} of {size}, {span(words)}."
    cuts = f"Its passages are {', '.join(map(span, pieces[:6])) or 'none'}"
    for piece in pieces:
        expect(
            piece and f" {' '.join(piece)} " in f" {' '.join(words)} ",
            f"{given} One passage is “{' '.join(piece):.150}”, which is not a run of those words.",
            hint="Cut between words, and keep them as they are. A heading's line is no part of "
            "the text.",
            at=at,
        )
        expect(
            len(piece) <= MAX_WORDS,
            f"{given} One passage has {len(piece)} words, where {MAX_WORDS} is the most.",
            hint="Look at where each piece ends.",
            at=at,
        )
    kept = {word for piece in pieces for word in piece}
    lost = [word for word in words if word not in kept]
    expect(
        not lost,
        f"{given} {cuts}, so {span(lost)} is in none of them.",
        hint="What no passage holds, no search can find.",
        at=at,
    )
    places = [(words.index(piece[0]), words.index(piece[-1]) + 1) for piece in pieces]
    for start in range(len(words) - OVERLAP + 1):
        expect(
            any(first <= start and start + OVERLAP <= end for first, end in places),
            f"{given} {cuts}. None holds all of the {OVERLAP} words "
            f"{span(words[start : start + OVERLAP])}, so a sentence there would be cut in two.",
            hint="Step 1: each piece begins before the last one ended.",
            at=at,
        )
    expect(
        not any(a <= c and d <= b for (a, b), (c, d) in permutations(places, 2)),
        f"{given} {cuts}. One lies wholly inside another, and would waste a place in the results.",
        hint="Once a piece has reached the last word, there is nothing left for another.",
        at=at,
    )
    most = 1 if len(words) <= MAX_WORDS else len(words) // OVERLAP
    expect(
        len(pieces) <= most,
        f"{given} It made {len(pieces)} passages, where at most {most} may be made.",
        hint="A section that fits stays whole. In a longer one, neighbours need share only "
        f"{OVERLAP} words.",
        at=at,
    )


@check
def overlaps(lab):
    """A long text is cut into passages that overlap, and a short one stays whole"""
    for count in (lab.random.randint(125, 135), 61, 100, 101, 60, 45, 1, 333):
        words = numbered("W", count)
        expect_well_cut(words, split(lab, in_lines(words)), "a text", ("windows", SPLIT))


@cache
def manual(lab):
    """A document with every kind of section, and its passages."""
    first, empty, long = (f"{made_up_word(lab).title()} care" for _ in range(3))
    last = f"{made_up_word(lab).title()} in C#"
    sections = [
        ("", numbered("A", 8)),
        (first, numbered("B", 15)),
        (empty, []),
        (long, numbered("C", lab.random.randint(105, 120))),
        (first, numbered("D", 5)),
        (last, " ".join(LAST_LINES).split()),
    ]
    texts = [*(in_lines(words) for _, words in sections[:-1]), "\n".join(LAST_LINES)]
    headings = [f"## {heading}\n" if heading else "" for heading, _ in sections]
    text = "\n\n".join(heading + body for heading, body in zip(headings, texts, strict=True))
    name, title = made_up_word(lab), f"{made_up_word(lab).title()} manual"
    passages = split(lab, text, name, title)
    return SimpleNamespace(name=name, title=title, sections=sections, passages=passages)


def passages_with(document, words):
    return [each for each in document.passages if set(each["text"].split()) & set(words)]


@check
def splits_at_headings(lab):
    """A passage stays inside one section"""
    document, at = manual(lab), ("sections", SPLIT)
    everything = [word for _, words in document.sections for word in words]
    for passage in document.passages:
        own = set(passage["text"].split())
        expect(
            own,
            "A document has a heading with no text under it, and one of its passages is empty.",
            hint="Where there are no words, there is no passage.",
            at=SPLIT,
        )
        expect(
            own <= set(everything) and sum(bool(own & set(w)) for _, w in document.sections) == 1,
            f"One passage of a document with headings is “{one_line(passage['text']):.200}”. It "
            "should hold the text of one section, and no heading's line.",
            hint="Steps 2 and 3: find the sections first, then cut each one by itself.",
            at=at,
        )
    for heading, words in document.sections[:-1]:
        if words:
            what = "a section" if heading else "a text before the first heading"
            expect_well_cut(words, passages_with(document, words), what, at)
    words = document.sections[-1][1]
    found = [one_line(each["text"]) for each in passages_with(document, words)]
    expect(
        found == [" ".join(words)],
        f"A document's last section has the lines {listed(map(repr, LAST_LINES))}. That is one "
        f"passage, and yours gave {listed(found)}.",
        hint="Only a line that begins with `## ` opens a section. The last one counts too.",
        at=at,
    )
    text = "## Indoors\nWipe it dry.\n## Outdoors\nWipe it dry."
    found = [one_line(each["text"]) for each in split(lab, text)]
    expect(
        found == ["Wipe it dry."] * 2,
        f"Two sections with unlike headings both say “Wipe it dry.” Each should be a passage, and "
        f"yours gave {listed(found)}.",
        hint="The same words under another heading are about something else.",
        at=at,
    )
    text = "  ## F1 F2\nF3"
    found = [one_line(each["text"]) for each in split(lab, text)]
    expect(
        found == [one_line(text)],
        f"A document's text is `{text!r}`, which begins with spaces. That is one passage, "
        f"“{one_line(text)}”, and yours gave {listed(found)}.",
        hint="A line that starts with a space is text, even if it is the document's first.",
        at=at,
    )


@check
def says_where_it_is_from(lab):
    """Each passage has its source, its heading, and an id of its own"""
    document = manual(lab)
    headings = {heading for heading, _ in document.sections if heading}
    for heading, words in document.sections:
        for passage in passages_with(document, words):
            named = {each for each in headings if each in passage["heading"]}
            where = f"under “{heading}”" if heading else "before the first heading"
            expect(
                document.title in passage["heading"] and named == headings & {heading},
                f"A passage stands {where} in “{document.title}”, and its `heading` is "
                f"“{passage['heading']:.100}”.",
                hint="It needs the document's title, and its own section's heading if it has one.",
                at=SPLIT,
            )
            expect(
                passage["source"] == document.name,
                f"A passage of the document named `{document.name}` has the `source` "
                f"“{passage['source']:.60}”.",
                hint="The source is the document's `name`.",
                at=SPLIT,
            )
    everything = [word for _, words in document.sections for word in words]
    pieces = [passage["text"].split() for passage in document.passages]
    expect(
        pieces == sorted(pieces, key=lambda piece: everything.index(piece[0])),
        f"A document's passages came as {', '.join(map(span, pieces[:8]))}, which is not the order "
        "in which they stand in it.",
        hint="A section keeps its place, even if an earlier one has the same heading.",
        at=("sections", SPLIT),
    )
    ids = [passage["id"] for passage in document.passages]
    expect(
        ids == [f"{document.name}#{number}" for number in range(1, len(ids) + 1)],
        f"The passages of `{document.name}` have the ids {listed(ids)}. They should run from "
        f"`{document.name}#1` to `{document.name}#{len(ids)}`.",
        hint="Count from 1 in each document, and carry on from one section to the next.",
        at=SPLIT,
    )


@check
def answers_across_a_cut(lab):
    """The agent finds a whole answer, in the right product's manual"""
    hidden = unseen(lab)
    expect_a_search(lab.program)
    found = results_shown(lab.program)
    expect(
        0 < len(found) <= LIMIT
        and all(len(str(each.get("text")).split()) <= MAX_WORDS for each in found),
        f"The model's search should bring back from 1 to {LIMIT} of your passages, as "
        "dictionaries, and did not.",
        hint="Keep the starter's index and its search. The trace shows the result.",
        at=("search_documents", "ask"),
    )
    expect_answer(
        lab,
        f"{hidden.minutes} minutes",
        f"How long should dough rise in the {hidden.brand} breadmaker?",
        hint=f"The index should hold what `{SPLIT}` makes of every document.",
    )
    expect_printed(lab.program, lab.program.answer)


def split_all(program, documents):
    return [[each["text"] for each in program.split_document(one)] for one in documents]


@summary
def sentences_cut(lab):
    hidden = lab.hidden("documents")
    documents = [each for each in public_documents(lab) if each not in hidden]
    try:
        texts = lab.program.probe(split_all, documents)
    except Raised:
        return
    cut = [
        not any(sentence in passage for passage in passages)
        for document, passages in zip(documents, ([*map(one_line, t)] for t in texts), strict=True)
        for section in sections_of(document["text"], "", "")
        for sentence in sentences_of(section.text)
    ]
    yield f"Sentences that no passage holds whole: {sum(cut)} of {len(cut)}"


@picture
def what_was_found(lab):
    answer = "soak the inside for 40 minutes in equal parts of water and white vinegar"
    yield from ranking("What the search found", results_shown(lab.program), answer)
