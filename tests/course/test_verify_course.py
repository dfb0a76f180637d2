from lessons.catalog.verification import verify
from lessons.lab.values.source import LessonSource
from tests.support.programs import edited
from tests.support.site import manage


def test_every_bundled_lesson_is_proved():
    result = manage("verify_course")
    assert result.returncode == 0, result.stdout + result.stderr


def test_each_kind_of_broken_promise_is_found(grader, start_return):
    files = {name: text for name, text in start_return.files.items() if "mistakes/" not in name}
    broken = {
        "starter.py": start_return.solution,
        "others/wrong.py": start_return.starter,
        "mistakes/misnamed.py": f"# expect: some other words\n{start_return.starter}",
        "lesson.md": edited(start_return.page, "293.15", "0", "Model calls: 3", "Model calls: 2"),
    }
    faults = [name for name, fault in verify(grader, LessonSource(files | broken)).items() if fault]
    assert faults[:4] == ["solution.py", "starter.py", "others/wrong.py", "mistakes/misnamed.py"]
    assert len(faults) == 5
    assert faults[4].startswith("lesson.md, the example")
