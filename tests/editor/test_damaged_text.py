import random

from lessons.catalog.folders import find_lesson
from tests.editor.analysis import CURSOR

LESSONS = ("start-return", "guardrail", "ask-first", "several-servers")
PIECES = [
    *"()[]{}:,.=@*'\"\n\\",
    " as ",
    " in ",
    " for ",
    "lambda ",
    "import ",
    "def ",
    "class ",
    "",
]
ROUNDS = 300


def test_every_question_about_damaged_text_gets_an_answer(analysis):
    """An exception would end the process that answers."""
    chance = random.Random(1)
    texts = [find_lesson(slug).solution.main for slug in LESSONS]
    answered = set()
    for text in chance.choices(texts, k=ROUNDS):
        cut = chance.randrange(len(text))
        typed = "".join(chance.choices(PIECES, k=2))
        rest = text[cut + chance.choice([0, 1, 20, 200, len(text)]) :]
        for kind in ("complete", "explain", "signature", "problems"):
            if analysis.ask(kind, text[:cut] + typed + CURSOR + rest):
                answered.add(kind)
    assert len(answered) == 4
