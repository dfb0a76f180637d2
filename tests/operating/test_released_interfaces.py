"""A program that was written against a release finds every name that it offered."""

import pytest

from tests.fixtures.interface import interface
from tests.support.site import ROOT

LISTS = ROOT / "tests/fixtures/interfaces"


@pytest.mark.parametrize("release", sorted(path.stem for path in LISTS.glob("*.txt")))
def test_every_route_command_flag_setting_report_field_and_authors_name_is_still_there(release):
    offered = set((LISTS / f"{release}.txt").read_text().splitlines())
    assert {"route /healthz", "command grade --json", "report.shop", "api Lab.hide"} <= offered
    assert offered - interface(ROOT) == set()
