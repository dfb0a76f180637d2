import ast
import re

import pytest
from django.core.management import CommandError, call_command

from lessons.catalog.folders import BUNDLED_COURSE, read_glossary
from lessons.catalog.models import Term
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.page import examples
from lessons.reference import glossary
from tests.support.admin import form_data, url_of
from tutor.chat.evaluation.course import bundled_course

COURSE = bundled_course()
# Data in the lessons' stories, which looks like names from code.
NOT_TERMS = {"`number`", "`Europe`", "`track_parcel`", "`timezone`", "`approved`"}


def own_names():
    """What the course's programs define or hold as data. Other names are Python's or an SDK's."""
    names = set()
    for lesson in COURSE.lessons.values():
        for sql in lesson.world.databases.values():
            names.update(re.findall(r"\w+", sql.text))
        for code in (
            *lesson.starter.python.values(),
            *lesson.solution.python.values(),
            *(text for name, text in lesson.given.items() if name.endswith(".py")),
            *(e.code for e in examples(lesson.page)),
        ):
            for node in ast.walk(ast.parse(code)):
                match node:
                    case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                        names.add(name)
                    case ast.Constant(value=str(name)):
                        names.add(name)
                    case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                        names.add(node.name)
    return names


def terms_used_by(lesson, own):
    """Words that its page introduces in bold, and the names in its code spans and imports."""
    prose = re.sub(r"(?ms)^```.*?^```", "", lesson.page)
    yield from re.findall(r"(?<=\w )\*\*([\w -]+)\*\*", prose.replace("\n", " "))
    names = re.findall(r"`(@?[A-Za-z][\w.]*)(?:\([^`]*\)|=[^`]*)?`", prose)
    imports = re.findall(r"(?m)^from \S+ import (.*)", lesson.solution.main)
    for name in [*names, *re.findall(r"\w+", " ".join(imports))]:
        if name.rpartition(".")[2] not in own and not name.endswith((".py", ".md", ".json")):
            yield f"`{name}`"


def has_entry(term):
    if not term.startswith("`"):
        return any(COURSE.glossary.in_prose(term)) or bool(COURSE.glossary.for_code(term))
    name = term.strip("`")
    return any(map(COURSE.glossary.for_code, [name, name.rpartition(".")[2]]))


def test_the_glossary_has_every_term_that_the_pages_use():
    own = own_names()
    used = {term for lesson in COURSE.lessons.values() for term in terms_used_by(lesson, own)}
    assert len(used) > 100
    assert {term for term in used if not has_entry(term)} - NOT_TERMS == set()


def test_each_entry_names_a_lesson_and_its_example_compiles():
    for entry in COURSE.glossary.entries:
        assert entry.lesson in COURSE.lessons
        compile(f"async def _():\n pass\n{re.sub('(?m)^', ' ', entry.example)}", entry.slug, "exec")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[a]\nterm = "x"', r"\[a\]: text: Field required"),
        ('[a]\nterm = "x"\ntext = "t"\n[b]\nterm = "X"\ntext = "t"', "both have X"),
        ("format = 2", "upgrade Agent Tutor"),
        ('term = "x"', "must stand under"),
        ("[a", "line 1|end of document"),
    ],
)
def test_a_fault_in_the_file_is_named(text, words):
    with pytest.raises(LessonError, match=words):
        glossary.read(text)


@pytest.fixture
def course(db):
    call_command("load_course", verbosity=0)


def test_an_authors_edit_is_shown_kept_by_the_next_start_and_exported(
    client, course, author, tmp_path
):
    url = url_of(Term.objects.get(slug="commit"))
    form = form_data(client, url) | {"text": "Saves <b>all</b>.", "also": " COMMIT it \r\n\r\n"}
    assert "already has the spelling" in client.post(url, form | {"also": "Tool"}).text
    assert client.post(url, form).status_code == 302
    call_command("load_course", verbosity=0)
    for page in ("/glossary/?q=commit+it", "/lessons/start-return/"):
        assert "Saves &lt;b&gt;all&lt;/b&gt;." in client.get(page).text

    call_command("export_course", tmp_path)
    exported, bundled = set(read_glossary(tmp_path)), set(read_glossary(BUNDLED_COURSE))
    [edited] = exported - bundled
    assert (edited.also, len(exported)) == (("COMMIT it",), len(bundled))


def test_an_entry_for_a_lesson_that_does_not_exist_loads_nothing(course, tmp_path):
    call_command("export_course", tmp_path)
    (tmp_path / "glossary.toml").write_text('[new]\nterm = "n"\ntext = "t"\nlesson = "nowhere"')
    with pytest.raises(CommandError, match=r"\[new\]: no lesson is nowhere"):
        call_command("load_course", tmp_path)


def test_a_page_marks_only_the_first_use_of_a_term(client, course):
    page = client.get("/lessons/agent-loop/").text
    marked = re.findall(r'class="term" tabindex="0" aria-describedby="([\w-]+)"', page)
    assert {"term-stop-reason", "term-cap", "term-max-tokens"} <= set(marked)
    assert marked == re.findall(r'class="definition" id="([\w-]+)"', page)


@pytest.mark.parametrize("query", ["tool_use_id", "Tool Use IDs", "tool_ues_id", "tool_use_i"])
def test_a_visitor_can_search(client, course, query):
    assert client.get("/glossary/", {"q": query}).context["rows"][0]["entry"].slug == "tool-use-id"


@pytest.mark.parametrize("query", ['"', "a AND (b", "*", "NEAR(", "<script>", "é" * 5000])
def test_any_search_is_only_text(client, course, query):
    response = client.get("/glossary/", {"q": query})
    assert (response.status_code, "<script>" in response.text) == (200, False)
