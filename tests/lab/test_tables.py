import re

import pytest

from lessons.catalog.folders import find_lesson
from lessons.lab.examiner.worlds.database import DatabasePart
from lessons.lab.values.program import Program
from lessons.lab.values.world import Sql
from tests.support.programs import edited


def rows(report, name):
    [table] = [table for table in report.shop if table.name == name]
    return [(dict(zip(table.columns, row.values, strict=True)), row) for row in table.rows]


def test_the_hidden_row_that_a_message_names_is_shown_as_the_check_left_it(grader, start_return):
    code = edited(start_return.solution.main, "status = 'shipped'", "status != 'cancelled'")
    report = grader.grade(start_return, Program.of(code), seed=1)
    id = int(re.match(r"Order (\d+) was pending", report.message)[1])
    [(order, row)] = [pair for pair in rows(report, "orders") if pair[0]["id"] > 7]
    assert (order["id"], order["status"], row.change, row.is_named) == (
        id,
        "returning",
        "changed",
        True,
    )


def test_a_pass_shows_no_hidden_row(grader, start_return):
    assert len(rows(grader.grade(start_return, start_return.solution), "orders")) == 7


@pytest.mark.parametrize("slug", ["start-return", "lookup-order", "whose-order", "refund-once"])
def test_every_order_that_a_message_names_is_in_the_table(grader, slug):
    lesson, hidden = find_lesson(slug), 0
    for mistake in lesson.mistakes:
        report = grader.grade(lesson, mistake.program, seed=2)
        named = {int(id) for id in re.findall(r"(?<!no )[Oo]rder (\d+)", report.message)}
        assert named <= {order["id"] for order, _ in rows(report, "orders")}, report.message
        hidden += report.databases[0].names_a_hidden_row
    assert hidden


def test_rows_that_refer_to_a_named_row_are_shown_with_it(grader):
    lesson = find_lesson("refund-once")
    reports = (grader.grade(lesson, mistake.program, seed=3) for mistake in lesson.mistakes)
    found = ((re.match(r"Order (\d{2,}) has (\d) refunds", r.message), r) for r in reports)
    match, report = next(pair for pair in found if pair[0])
    theirs = [
        refund for refund, _ in rows(report, "refunds") if refund["order_id"] == int(match[1])
    ]
    assert len(theirs) == int(match[2])


@pytest.mark.parametrize(
    ("said", "is_named"),
    [
        ("There is a NameError on line 2.", False),
        ("It made 2 requests.", False),
        ("Customer 2 was shown to someone else.", True),
        ("It printed Margaret's address.", True),
    ],
)
def test_a_number_that_counts_something_names_no_row(said, is_named):
    sql = (
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, name); "
        "INSERT INTO customers VALUES (1, 'Al')"
    )
    shop = DatabasePart("shop.db", Sql("shop.sql", sql))
    shop.hide("customers", {"name": "Margaret"})
    [table] = shop.view(shop.initial(), said, []).tables
    assert len(table.rows) == 1 + is_named
