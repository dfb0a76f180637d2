import json
import shutil
import subprocess

import pytest

from tests.support.programs import edited, need
from tests.support.site import ROOT


def play(root, sequences):
    command = [need("node"), root / "tests/drafts/sequences.mjs", "1", str(sequences)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_no_sequence_of_tabs_devices_sign_ins_and_lost_requests_loses_typed_text():
    result = play(ROOT, 1000)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout).keys() == {"saved", "saving", "unsent", "choosing"}


@pytest.mark.parametrize(
    ("rule", "broken"),
    [
        ("const isUntyped = served.version === 0", "const isUntyped = true"),
        ("this.#keep(this.text);", ""),
        ('this.#keep(side === "mine" ? rival.code : this.text);', ""),
        ("this.#base = { code: null, version: NO_VERSION };", ""),
        ("if (look && ", "if (false && "),
    ],
)
def test_the_sequences_notice_a_broken_rule(tmp_path, rule, broken):
    for folder in ("frontend/drafts", "frontend/files", "tests/drafts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "frontend/package.json", tmp_path / "frontend")
    machine = tmp_path / "frontend/drafts/machine.js"
    machine.write_text(edited(machine.read_text(), rule, broken))
    assert "AssertionError" in play(tmp_path, 200).stderr
