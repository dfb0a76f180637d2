import json
from pathlib import Path

import pytest

from lessons.lab.values.report import Report
from lessons.lab.values.upgrades import VERSION

FIRST = json.loads((Path(__file__).parents[1] / "fixtures/0.1/learner.json").read_text())


def test_a_report_of_0_1_is_read_as_one_of_this_version():
    stored = [run["report"] for run in FIRST["runs"]]
    stored.append({**stored[0], "line": 12})
    assert any(old["shop"] for old in stored)
    for old in stored:
        report = Report.from_stored(json.dumps(old))
        assert (report.version, report.file) == (VERSION, old["line"] and "main.py")
        assert [view.name for view in report.world] == ["shop.db"] * bool(old["shop"])
        assert Report.from_stored(report.to_stored()) == report


def test_the_shop_is_stored_once_and_given_under_both_names(grader, start_return):
    report = grader.grade(start_return, start_return.solution)
    given = json.loads(Report.from_stored(report.to_stored()).model_dump_json())
    assert given["shop"] == given["world"][0]["tables"] != []
    assert "shop" not in json.loads(report.to_stored())


@pytest.mark.parametrize(
    "text",
    ["[]", "{", '{"trace": 1}', '{"version": "2"}', '{"version": 99, "verdict": "passed"}'],
)
def test_what_is_no_report_that_we_know_is_a_value_error(text):
    with pytest.raises(ValueError, match=r"report|Expecting"):
        Report.from_stored(text)
