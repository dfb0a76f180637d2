import hashlib
import math
import struct
from operator import mul

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lessons.lab.examiner.model.openai.vectors import similarity, vector


@given(st.text(), st.sampled_from([1, 2, 64, 300]))
@example("'", 1)
@example("a lone \ud800", 2)
@example("\ud800", 2)
def test_any_text_has_a_vector_of_length_one(text, dimensions):
    values = vector(text, dimensions)
    assert (len(values), math.hypot(*values)) == (dimensions, pytest.approx(1))


@pytest.mark.parametrize("dimensions", [1, 100, 256, 300, 1536])
def test_a_shorter_vector_is_the_start_of_a_longer(dimensions):
    start = vector("a red kite", 3072)[:dimensions]
    scaled = [value / math.hypot(*start) for value in start]
    assert vector("a red kite", dimensions) == pytest.approx(scaled)


def test_every_machine_gives_the_same_bits():
    """Lessons' rankings rest on these. After a new table, verify the course and renew the hash."""
    values = vector("Zoë's parcel KT-2291 never turned up at Quenby", 1536)
    assert hashlib.sha256(struct.pack("<1536d", *values)).hexdigest()[:16] == "44faa1723a568601"


def test_similarity_is_the_cosine_of_the_endpoints_vectors():
    one, other = "The kettle leaks", "Water drips from my teapot"
    cosine = sum(map(mul, vector(one, 1536), vector(other, 1536)))
    assert similarity(one, other) == pytest.approx(cosine)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The parcel was delivered.", "  the PARCEL was\r\ndelivered"),
        ("I can't find the cafe", "I can\u2019t find the \u201ccafé\u201d"),
        ("a 'refund'", "a refund"),
        ("KT-2291", "kt2291"),
        ("turn up", "turned up"),
        ("zorblat", "zorblats"),
        ("dog bites man", "man bites dog"),
    ],
)
def test_case_punctuation_endings_and_order_make_no_difference(one, other):
    assert similarity(one, other) == pytest.approx(1)


def test_texts_are_near_as_far_as_their_words_are_alike_in_meaning():
    text = "The parcel was delivered to the wrong house."
    assert similarity(text, "A courier left my package at another address") > 0.4
    assert similarity(text, "The violin was tuned to the piano.") < 0.2


def test_a_part_number_counts_for_less_than_the_words_around_it():
    assert 0.9 < similarity("KT-2291", "KT-2219") < 1
    question = "Which filter fits the KT-2291?"
    wrong = similarity(question, "This filter fits the KT-2219.")
    assert wrong > similarity(question, "The KT-2291 takes the round mesh filter.")


def test_an_unknown_name_matches_itself():
    passage = "Zorblat runs the night shift at the depot."
    assert similarity("Who is Zorblat?", passage) > similarity("Who is Quenby?", passage) + 0.2


def test_a_very_long_text_overflows_no_counter():
    assert similarity("zoo " * 600_000, "zoo") == pytest.approx(1)
