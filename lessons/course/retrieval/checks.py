"""What the checks of the help desk's lessons share."""

from functools import cache

from track.model import SEARCH

from lessons.lab.api import Passage, Ranking, expect

LIMIT = 3


@cache
def _unused_words(lab):
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
    numbers = lab.random.sample(range(len(syllables) ** 2), 200)
    pairs = (divmod(number, len(syllables)) for number in numbers)
    return iter([f"{syllables[first]}{syllables[second]}zok" for first, second in pairs])


def made_up_word(lab):
    """One that no document has, and that no stemmer shortens."""
    return next(_unused_words(lab))


def hide_document(lab, title, text, audience="public", starts="2024-01-01", ends=None):
    columns = {"title": title, "audience": audience, "starts": starts, "ends": ends, "text": text}
    return lab.hide("documents", name=made_up_word(lab), **columns)


def public_documents(lab):
    return lab.shop.rows("documents", audience="public", ends=None)


def one_line(text):
    return " ".join(str(text).split())


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)


def listed(names):
    return ", ".join(f"`{name!s:.40}`" for name in list(names)[:8]) or "nothing"


def shortened(text):
    return text if len(text) <= 110 else f"{text[:50]} … {text[-50:]}"


def spelled(function, *arguments):
    return f"`{function}({', '.join(shortened(repr(each)) for each in arguments)})`"


def expect_dictionaries(found, call, texts, at, numbers=()):
    """A list of dictionaries, with a string under each of `texts` and a number under the rest."""
    expect(
        isinstance(found, list) and all(isinstance(each, dict) for each in found),
        f"{call} returned `{found!r:.150}`, where a list of dictionaries was expected.",
        hint="The assignment gives their keys. With nothing to return, the list is empty.",
        at=at,
    )
    for each in found:
        for key in (*texts, *numbers):
            kind = "string" if key in texts else "number"
            expect(
                isinstance(each.get(key), str) if key in texts else is_number(each.get(key)),
                f"{call} returned a dictionary with no {kind} under `{key}`. Its keys are "
                f"{listed(each)}.",
                hint=f"Each one needs {listed([*texts, *numbers])}.",
                at=at,
            )


def search(lab, *arguments, function=SEARCH, texts=("id", "heading", "text")):
    """What the program's search returns, once it is known to have the right form."""
    found, call = lab.program.call(function, *arguments), spelled(function, *arguments)
    expect_dictionaries(found, call, texts, function, numbers=("score",))
    expect(
        len(found) <= LIMIT,
        f"{call} returned {len(found)} results, where {LIMIT} is the most.",
        hint="Each one goes into the next request, and is paid for.",
        at=function,
    )
    return found


def expect_a_search(program):
    """The model asked for a search, and was sent its results."""
    expect(
        program.model_calls,
        "Your program sent no request to the model. Printing the expected lines is not enough: "
        "the check watches what the program does.",
        hint="Keep the starter's last lines, which ask the question and print the answer.",
    )
    expect(
        any(use.answered for use in program.uses_of(SEARCH)),
        f"The model never had a result from `{SEARCH}`.",
        hint="It can search only with a tool of that name. The trace shows what it was offered.",
        at="ask",
    )


def expect_printed(program, answer):
    expect(
        answer and one_line(answer) in one_line(program.output),
        f"The answer was “{answer:.200}”, and your program did not print it.",
        hint="Print what `ask` returns.",
        at="Answer:",
    )


def expect_answer(lab, fact, *arguments, hint):
    """`ask` returns an answer that has this fact, which only a hidden document has."""
    answer = lab.program.call("ask", *arguments)
    expect(
        isinstance(answer, str) and fact in answer,
        f"{spelled('ask', *arguments)} returned `{answer!r:.200}`. A document that you have not "
        f"seen has the answer: {fact}.",
        hint=hint,
        at="ask",
    )


def results_in(value):
    """The dictionaries with a `text`, whatever they are wrapped in."""
    if isinstance(value, dict):
        return [value] if "text" in value else results_in(list(value.values()))
    return [each for part in value for each in results_in(part)] if isinstance(value, list) else []


def results_shown(program):
    """Those that the first start's first search sent to the model."""
    return results_in([use.value for use in program.uses_of(SEARCH)[:1]])


def ranking(title, found, fact):
    """A picture of a search's results, which marks those that hold this fact."""
    passages = [
        Passage(
            name=str(each.get("id") or each.get("name") or "no id"),
            score=each["score"],
            text=one_line(each.get("text")),
            is_wanted=fact in one_line(each.get("text")),
        )
        for each in found
        if is_number(each.get("score")) and abs(each["score"]) < 1e9
    ]
    return [Ranking(title=title, passages=passages)] if passages else []
