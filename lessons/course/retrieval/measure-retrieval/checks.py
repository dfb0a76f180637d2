import re
from functools import cache
from types import SimpleNamespace

from track.checks import LIMIT, is_number, listed, made_up_word, one_line, ranking

from lessons.lab.api import check, expect, picture

MIN_RECALL, MIN_MRR = 0.8, 0.7
AT = "evaluate"


def holds(passage, piece):
    return passage["source"] == piece["source"] and piece["quote"] in passage["text"]


def measured(results, golden, k):
    """`results` has a retriever's passages for each question."""
    recalls, ranks = [], []
    for case in golden:
        found, evidence = results[case["question"]][:k], case["evidence"]
        table = [[holds(passage, piece) for piece in evidence] for passage in found]
        recalls.append(sum(map(any, zip(*table, strict=True))) / len(evidence))
        ranks.append(next((1 / rank for rank, row in enumerate(table, 1) if any(row)), 0))
    missed = [case["question"] for case, share in zip(golden, recalls, strict=True) if share < 1]
    count = len(golden)
    return {"recall": sum(recalls) / count, "mrr": sum(ranks) / count, "missed": missed}


def passage(source, text, number=1):
    return {"id": f"{source}#{number}", "source": source, "heading": "Guide", "text": text}


@cache
def unseen(lab):
    """Golden questions with one, two or three pieces of evidence, and the passages that hold it."""
    golden, right = [], {}
    for count in (1, 2, 1, 3, *[1] * lab.random.randint(1, 3)):
        question, sources = f"What about the {made_up_word(lab)}?", [made_up_word(lab)] * count
        sources[-1] = made_up_word(lab)
        quotes = [f"{made_up_word(lab).title()} costs $4 (or more)" for _ in sources]
        pairs = list(zip(sources, quotes, strict=True))
        evidence = [{"source": source, "quote": quote} for source, quote in pairs]
        golden.append({"question": question, "evidence": evidence})
        right[question] = [passage(s, f"The {q} today.", n) for n, (s, q) in enumerate(pairs, 1)]
    junk = [passage(made_up_word(lab), "Nothing of use.") for _ in range(6)]
    return SimpleNamespace(golden=golden, right=right, junk=junk)


def evaluate_with(program, results, golden, k):
    asked = []

    def retriever(query):
        asked.append(str(query))
        return [dict(each) for each in results.get(query, [])]

    return [program.evaluate(retriever, golden, k), asked]


def expect_measured(lab, what, retrieve, hint, k=LIMIT, keys=("recall", "mrr")):
    """`retrieve` makes a retriever's results from the right passages for a question."""
    hidden = unseen(lab)
    results = {question: retrieve(right) for question, right in hidden.right.items()}
    scores, asked = lab.program.probe(evaluate_with, results, hidden.golden, k)
    expect(
        isinstance(scores, dict)
        and is_number(scores.get("recall"))
        and is_number(scores.get("mrr"))
        and isinstance(scores.get("missed"), list),
        f"`evaluate` returned `{scores!r:.150}`. It should be a dictionary with the numbers "
        "`recall` and `mrr`, and the list `missed`.",
        at=AT,
    )
    expect(
        sorted(asked) == sorted(results),
        f"Given {len(results)} golden questions, `evaluate` called its retriever {len(asked)} "
        f"times, with {listed(dict.fromkeys(asked))}. It should ask each question once.",
        hint="Use the function's own arguments. A real search costs time and money, so keep its "
        "result for both figures.",
        at=AT,
    )
    expected = measured(results, hidden.golden, k)
    sizes = [len(case["evidence"]) for case in hidden.golden]
    tried = (
        f"The check tried a retriever that {what}, with k={k}. The questions have {sizes} pieces "
        "of evidence."
    )
    for key in keys:
        expect(
            scores[key] == expected[key]
            if key == "missed"
            else abs(scores[key] - expected[key]) < 1e-6,
            f"{tried} Your `{key}` is `{scores[key]!r:.200}`, and should be `{expected[key]!r}`.",
            hint=hint,
            at=AT,
        )


@check
def measures_the_extremes(lab):
    """`evaluate` gives 1 to a perfect retriever, and 0 to one that finds nothing"""
    expect(
        lab.program.defines("evaluate"),
        "Your program has no function named `evaluate`.",
        hint="The assignment describes it.",
    )
    junk = unseen(lab).junk
    hint = "A passage holds a piece of evidence if the quote is anywhere in its text."
    expect_measured(lab, "puts the right passages first", lambda right: right + junk, hint)
    hint = "A question for which nothing right is found counts as 0, in both figures."
    expect_measured(lab, "returns nothing", lambda right: [], hint)
    expect_measured(lab, "returns only wrong passages", lambda right: junk, hint)


@check
def knows_the_right_passage(lab):
    """A passage counts only with the right source and the right words"""
    expect_measured(
        lab,
        "finds the right document, and the wrong part of it",
        lambda right: [each | {"text": "Another section costs $4 (or more)."} for each in right],
        "The model can answer only if the whole quote is in the passage that it gets.",
    )
    expect_measured(
        lab,
        "finds the right document, with the quote's words in another case",
        lambda right: [each | {"text": each["text"].lower()} for each in right],
        "A quote is copied from its document, so look for it exactly as it is written.",
    )
    expect_measured(
        lab,
        "finds the same words in an outdated document",
        lambda right: [passage(f"{each['source']}-2023", each["text"]) for each in right],
        "The passage's `source` must be exactly the evidence's.",
    )


@check
def counts_the_evidence(lab):
    """Recall is the share of a question's evidence that is found, each piece once"""
    hint = "Go through the pieces of evidence, and not the passages. Average over the questions."
    expect_measured(lab, "finds only the last piece of evidence", lambda right: right[-1:], hint)
    expect_measured(
        lab,
        "finds one piece of evidence in three overlapping passages",
        lambda right: [passage(right[0]["source"], right[0]["text"], n) for n in (1, 2, 3)],
        hint,
    )
    expect_measured(
        lab,
        "finds two pieces of evidence in one passage",
        lambda right: [passage(right[0]["source"], " ".join(each["text"] for each in right))],
        hint,
    )


@check
def minds_the_rank(lab):
    """Only the first k passages count, and a later one counts for less in MRR"""
    junk = unseen(lab).junk
    hint = "Ranks count from 1. Only the first passage that holds any of the evidence matters."
    expect_measured(
        lab, "has the right passages second", lambda right: junk[:1] + right[::-1], hint
    )
    expect_measured(lab, "has the right passages third", lambda right: junk[:1] * 2 + right, hint)
    hint = "The model is sent only `k` passages, so cut the list first, for both figures."
    for k in (LIMIT, 5, 1):
        what = "returns a long list, with the right passages fourth"
        expect_measured(lab, what, lambda right: junk[:3] + right + junk[3:], hint, k)


@check
def lists_what_was_missed(lab):
    """`missed` lists the questions whose evidence was not all found"""
    hint = "It holds the questions' texts, in order. One that is half answered is missed too."
    for what, retrieve in (
        ("finds only the first two pieces of evidence", lambda right: right[:2]),
        ("returns nothing", lambda right: []),
        ("finds everything, but not first", lambda right: unseen(lab).junk[:1] + right),
    ):
        expect_measured(lab, what, retrieve, hint, 4, ("missed",))


def is_passing(scores):
    return scores["recall"] >= MIN_RECALL and scores["mrr"] >= MIN_MRR


@check
def holds_to_the_bar(lab):
    """`passes` asks for a recall of 0.8 and an MRR of 0.7"""
    for recall, mrr in ((1, 1), (0.8, 0.7), (0.799, 1), (1, 0.699), (0, 0)):
        scores = {"recall": recall, "mrr": mrr, "missed": ["Where is it?"] * (recall < 1)}
        verdict = lab.program.call("passes", scores)
        expect(
            verdict is is_passing(scores),
            f"For a recall of {recall} and an MRR of {mrr}, `passes` returned `{verdict!r:.60}`. "
            f"It should return `{is_passing(scores)}`.",
            hint="Both figures must reach their bar, and exactly reaching it is enough.",
            at="passes",
        )


def retrieved(program, k):
    """What the given retrievers find for the golden questions."""
    import json
    from pathlib import Path

    import retrievers

    golden = json.loads(Path("golden.json").read_text())
    return golden, {
        name: {case["question"]: getattr(retrievers, name)(case["question"])[:k] for case in golden}
        for name in ("keywords", "meaning", "hybrid", "quick")
    }


@cache
def first_results(lab):
    return lab.program.probe(retrieved, LIMIT)


def expect_reported(output, golden, results, when):
    lines = [one_line(line) for line in output.splitlines()]
    for name, found in results.items():
        scores = measured(found, golden, LIMIT)
        form = rf"{name}: recall (\d\.\d\d), MRR (\d\.\d\d), (pass|fail)"
        line = next(filter(None, (re.fullmatch(form, line) for line in lines)), None)
        expect(
            line,
            f"{when} printed no line of the form “{name}: recall 0.00, MRR 0.00, pass”.",
            hint="Print one for each of `RETRIEVERS`, with two decimals and `pass` or `fail`.",
            at="print(",
        )
        verdict = "pass" if is_passing(scores) else "fail"
        expect(
            abs(float(line[1]) - scores["recall"]) < 0.0051
            and abs(float(line[2]) - scores["mrr"]) < 0.0051
            and line[3] == verdict,
            f"{when} printed “{line[0]}”. That retriever's recall is {scores['recall']:.2f} and "
            f"its MRR {scores['mrr']:.2f}, which is a {verdict}.",
            hint=f"Measure each retriever on all of `GOLDEN`, with a `k` of {LIMIT}.",
            at="print(",
        )


def remove_documents(program, names):
    import sqlite3

    shop = sqlite3.connect("shop.db")
    shop.executemany("DELETE FROM documents WHERE name = ?", [(name,) for name in names])
    shop.commit()
    shop.close()


@check
def reports_each_retriever(lab):
    """The program prints each retriever's figures, and they fall when documents go missing"""
    program = lab.program
    golden, results = first_results(lab)
    expect_reported(program.output, golden, results, "Your program")
    sources = sorted({piece["source"] for case in golden for piece in case["evidence"]})
    program.probe(remove_documents, lab.random.sample(sources, 5))
    program.restart(context="The check removed five documents, and ran your program again.")
    output = program.last_output
    when = "With five documents removed, your program"
    expect_reported(output, *program.probe(retrieved, LIMIT), when)


@picture
def a_question_that_tells_them_apart(lab):
    golden, results = first_results(lab)
    for case in golden:
        found = {name: results[name][case["question"]] for name in results}
        [piece, *_] = case["evidence"]
        if not any(holds(each, piece) for each in found["quick"]):
            for name in ("hybrid", "quick"):
                yield from ranking(f"{name}: {case['question']}", found[name], piece["quote"])
            return
