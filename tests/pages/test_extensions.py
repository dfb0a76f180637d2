"""`lessons` reaches the site only through `lessons.extensions`, and works without it."""

import re
from dataclasses import fields

import pytest
from django.template.backends.django import get_installed_libraries

from lessons.extensions import Extensions, registered
from lessons.lab.values.program import Program
from lessons.runs.models import Run
from lessons.runs.submitting import submit
from tests.support.site import ROOT

TEMPLATES = ROOT / "templates"


def templates_named_in(text):
    names = re.findall(r"""["']([\w/]+\.\w+)["']""", text)
    return {name for name in names if (TEMPLATES / name).is_file()}


def test_no_template_that_lessons_renders_loads_a_library_of_the_sites():
    code = "".join(path.read_text() for path in ROOT.glob("lessons/pages/**/*.py"))
    waiting, texts = templates_named_in(code), {}
    while waiting:
        name = waiting.pop()
        texts[name] = (TEMPLATES / name).read_text()
        waiting |= templates_named_in(texts[name]) - texts.keys()
    assert {"base.html", "course.html", "lesson/talking.html", "runs/page.html"} <= texts.keys()

    libraries = get_installed_libraries()
    the_sites = {name for name, module in libraries.items() if module.startswith("tutor.")}
    assert the_sites
    for name, text in texts.items():
        loaded = " ".join(re.findall(r"{%\s*load (.*?)%}", text)).split()
        assert not the_sites.intersection(loaded), name


@pytest.fixture
def _nothing_registered(monkeypatch):
    for field in fields(Extensions):
        monkeypatch.setattr(registered, field.name, getattr(Extensions(), field.name))


@pytest.mark.usefixtures("_nothing_registered")
def test_the_pages_work_with_nothing_registered(client, learner, lesson, make_user, grade_queue):
    own, others = (
        submit(learner, lesson, Program.of("pass"), "Asia/Tokyo"),
        submit(make_user("x"), lesson, Program.of("")),
    )
    grade_queue()
    assert f"Continue: {lesson.title}" in client.get("/").text
    page = client.get(lesson.get_absolute_url()).text
    assert "or after three attempts" in page
    assert 'id="tutor"' not in page
    assert "(Asia/Tokyo)" in client.get(own.get_absolute_url()).text
    assert client.get(others.get_absolute_url()).status_code == 404


@pytest.mark.usefixtures("_nothing_registered")
def test_a_live_run_is_refused_with_no_live_service(client, learner, lesson, settings):
    settings.LIVE_MODEL = "test"
    response = client.post("/lessons/start-return/runs/", {"code": "pass", "live": "on"})
    assert (response.status_code, Run.objects.count()) == (400, 0)
