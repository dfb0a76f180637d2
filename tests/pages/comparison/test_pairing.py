import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.pages.comparison.pairing import Pairer
from lessons.pages.comparison.texts import side_by_side

KEYS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), max_size=25)
TEXTS = st.text("ab _\n", max_size=60)


def shown(lines):
    return [f"{line.start}[{line.marked}]{line.end}" for line in lines]


@given(KEYS, KEYS, st.sampled_from([0, 20, 100_000]))
def test_every_item_has_one_place_in_order_and_only_beside_its_kind(left, right, tries):
    pairs = Pairer(tries).pair(left, right)
    assert [i for i, _ in pairs if i is not None] == list(range(len(left)))
    assert [j for _, j in pairs if j is not None] == list(range(len(right)))
    assert all(left[i][0] == right[j][0] for i, j in pairs if None not in (i, j))


def test_an_item_pairs_with_the_closest_of_its_kind():
    left = [("call", "refund", 1)]
    right = [("call", "lookup", 1), ("call", "refund", 2), ("reply", "refund", 1)]
    assert Pairer().pair(left, right) == [(None, 0), (0, 1), (None, 2)]


@pytest.mark.parametrize("period", [3, 5000], ids=["repeating", "all unlike"])
def test_extra_items_shift_nothing_in_sequences_too_long_for_the_best_pairing(period):
    left = [(n % period,) for n in range(5000)]
    right = [*left[:10], ("extra",), *left[10:2500], ("extra",), *left[2500:-10], *left[-9:]]
    alone = [pair for pair in Pairer().pair(left, right) if None in pair]
    assert [len([pair for pair in alone if pair[side] is not None]) for side in (0, 1)] == [1, 2]


@given(TEXTS, TEXTS)
def test_a_listing_shows_true_lines_and_is_empty_only_for_equal_texts(left, right):
    blocks = side_by_side(left, right, Pairer(), 100).blocks
    assert any(block.kind == "changed" for block in blocks) == (left != right)
    for text, side in ((left, "left"), (right, "right")):
        for line in (line for block in blocks for line in getattr(block, side)):
            assert line.start + line.marked + line.end == text.split("\n")[line.number - 1]


def test_the_words_that_differ_are_marked_however_far_into_a_line():
    start = "word " * 5000
    [block] = side_by_side(f"{start}shipped, ok", f"{start}shipping, ok", Pairer(), 9).blocks
    [left], [right] = shown(block.left), shown(block.right)
    assert left.endswith("word [shipped], ok")
    assert right.endswith("word [shipping], ok")
    assert len(left) < 200


def test_lines_that_agree_and_lines_with_no_room_are_counted():
    same = "".join(f"{n}\n" for n in range(50))
    listing = side_by_side(same, same + "more\n" * 30, Pairer(), 13)
    gap, context, added = listing.blocks
    assert (gap.length, len(context.left), len(added.right), listing.left_out) == (47, 3, 10, 20)
