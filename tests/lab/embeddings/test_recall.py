import random

import pytest

from lessons.lab.examiner.model.openai.vectors import similarity, vector
from tests.lab.embeddings.recall import PLAIN, REWORDED, by_keywords, by_vectors, cases, recall

by_meaning = by_vectors(lambda texts: [vector(text, 256) for text in texts])


@pytest.fixture(params=["tuning", "held_out"])
def chosen(request):
    return random.Random(1).sample(cases(request.param), 40)


def test_most_paraphrases_are_found_and_keywords_miss_them(chosen):
    at_one, at_three = recall(by_meaning, chosen, REWORDED)
    assert at_one >= 0.5
    assert at_three >= 0.7
    assert recall(by_keywords, chosen, REWORDED)[1] <= 0.25


def test_a_question_in_the_passages_own_terms_is_found(chosen):
    assert recall(by_meaning, chosen, PLAIN)[0] >= 0.95


@pytest.mark.parametrize(
    ("question", "start"),
    [("money back", "Refunds are paid"), ("my parcel never turned up", "If a delivery is lost")],
)
def test_a_phrase_finds_what_it_means(question, start):
    passages = [case[0] for case in cases("tuning")]
    assert max(passages, key=lambda passage: similarity(question, passage)).startswith(start)
