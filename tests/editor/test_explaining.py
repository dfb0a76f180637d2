import pytest

from tests.editor.test_completion import AGENT, ANTHROPIC, BLOCKS, DATABASE

OWN = '''def refund(order_id: int, reason="none") -> bool:
    """Give the money back.

    Args:
        order_id: The number on
            the receipt.
    """
'''


@pytest.mark.parametrize(
    ("text", "heading", "doc"),
    [
        (ANTHROPIC + "client.messages.cre‸ate()", "create(max_tokens, messages, model", "Send a"),
        (ANTHROPIC + "client.messages.create(max_‸tokens=1)", "max_tokens: int", "The maximum"),
        (ANTHROPIC + "resp‸onse", "response: Message", ""),
        (ANTHROPIC + "response.stop_‸reason", "stop_reason: Optional[StopReason]", "The reason"),
        (BLOCKS + "if block.type == 'text':\n        bl‸ock", "block: TextBlock", ""),
        (AGENT + "Agent('m').run_‸sync('Hi')", "run_sync(user_prompt", "Synchronously run"),
        (AGENT + "Pl‸an", "Plan(city)", ""),
        (DATABASE + "db.com‸mit()", "commit() -> None", "Commit any pending transaction"),
        ("import js‸on", "module json", "JSON"),
        ("from json import du‸mps", "dumps(obj", "Serialize `obj`"),
        ("import numpy as np\nnp.arg‸sort", "argsort(a", "Returns the indices"),
        ("‸len([])", "len(obj) -> int", "Return the number of items"),
        (OWN + "ref‸und(4)", "refund(order_id, reason=…) -> bool", "Give the money back."),
        (OWN + "refund(order‸_id=4)", "order_id: int", "The number on the receipt."),
    ],
    ids=lambda value: value[-20:],
)
def test_it_explains_a_name(analysis, text, heading, doc):
    found = analysis.ask("explain", text)
    assert found["heading"].startswith(heading)
    assert found["doc"].startswith(doc)


@pytest.mark.parametrize("text", ["unkn‸own", "'te‸xt'", "def f(a):\n    return ‸a", ""])
def test_it_does_not_explain_what_it_does_not_know(analysis, text):
    assert analysis.ask("explain", text) is None


@pytest.mark.parametrize(
    ("call", "active"),
    [
        ("refund(‸)", "order_id"),
        ("refund(len('a'), ‸)", "reason=…"),
        ("refund(reason=‸)", "reason=…"),
        ("refund(reason='a', order_id=‸4)", "order_id"),
        ("refund(len(‸))", "obj"),
    ],
)
def test_a_signature_says_which_parameter_the_cursor_is_at(analysis, call, active):
    found = analysis.ask("signature", OWN + call)
    assert found["parameters"][found["active"]] == active


def test_a_long_signature_is_cut_but_keeps_the_parameter_at_the_cursor(analysis):
    found = analysis.ask("signature", ANTHROPIC + "client.messages.create(tools=‸)")
    assert found["parameters"][-2:] == ["tools=…", "…"]
    assert len(found["parameters"]) < 10


def test_there_is_no_signature_after_the_call(analysis):
    assert analysis.ask("signature", OWN + "refund(4)‸") is None


def test_a_completion_is_explained_before_it_is_taken(analysis):
    where = {"from": len(OWN + "refund("), "label": "order_id="}
    assert analysis.ask("preview", OWN + "refund(or‸)", **where)["heading"] == "order_id: int"
