import shutil

import pytest

from lessons.catalog.folders import BUNDLED_COURSE, TEMPLATE, read_course
from lessons.catalog.verification import verify
from lessons.lab.values.source import LessonSource
from tests.support.programs import edited
from tests.support.site import manage

LESSONS = {
    slug: lesson for track in read_course(BUNDLED_COURSE) for slug, lesson in track.lessons.items()
}


@pytest.mark.parametrize("slug", LESSONS)
def test_a_bundled_lesson_is_verified(grader, slug):
    assert {name: fault for name, fault in verify(grader, LESSONS[slug]).items() if fault} == {}


def test_the_command_exits_with_1_only_if_a_lesson_is_not_verified(tmp_path):
    folder = shutil.copytree(TEMPLATE, tmp_path / "weather")
    verified = manage("verify_course", folder)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    assert verified.stdout.startswith("ok    weather")

    shutil.copy(folder / "solution.py", folder / "starter.py")
    broken = manage("verify_course", folder)
    assert broken.returncode == 1
    assert "starter.py: It should fail, but it passes." in broken.stdout
    assert "Not proved: weather" in broken.stderr


def test_each_kind_of_broken_promise_is_found(grader, start_return):
    files = {name: text for name, text in start_return.files.items() if "mistakes" not in name}
    broken = {
        "starter.py": start_return.solution.main,
        "others/wrong.py": start_return.starter.main,
        "mistakes/misnamed.py": f"# expect: some other words\n{start_return.starter.main}",
        "lesson.md": edited(start_return.page, "293.15", "0", "Model calls: 3", "Model calls: 2"),
    }
    faults = [name for name, fault in verify(grader, LessonSource(files | broken)).items() if fault]
    assert faults[:4] == ["solution.py", "starter.py", "others/wrong.py", "mistakes/misnamed.py"]
    assert len(faults) == 5
    assert faults[4].startswith("lesson.md, the example")
