from textwrap import dedent, indent

import pytest

from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.terminal import describe
from tests.support.lessons import lesson_of
from tests.support.several_files import LIBRARY

BARE = {name: LIBRARY.files[name] for name in ("lesson.toml", "model.py")}
MANY = """CREATE TABLE t (id INTEGER PRIMARY KEY, n);
WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 60000)
INSERT INTO t SELECT i, 0 FROM c;"""
ECHO = """
from lessons.lab.api import Response

def answer(request, state):
    state["count"] = state.get("count", 0) + 1
    if request.path == "/busy":
        return Response("Later", 429, {"Retry-After": "3"})
    if request.path == "/echo":
        return [state["count"], request.query, request.json, request.headers.get("x-key")]
"""
ASKS = "import httpx2, os\nc = httpx2.Client(base_url=os.environ['ECHO_URL'])\n"


@pytest.fixture
def grade_in(grader):
    def grade(world, code, check="pass", prepare="pass"):
        check, prepare = (indent(dedent(body).strip(), "    ") for body in (check, prepare))
        checks = (
            f"from lessons.lab.api import *\n@prepare\ndef before(lab):\n{prepare}\n"
            f"@check\ndef after(lab):\n    'It holds'\n{check}\n"
        )
        lesson = LessonSource({**BARE, **world, "checks.py": checks})
        return grader.grade(lesson, Program.of(dedent(code)), for_author=True)

    return grade


def executing(sql, database="shop.db"):
    return f"import sqlite3\ndb = sqlite3.connect({database!r})\ndb.executescript({sql!r})\n"


def changed_rows(report):
    return [(row.before, row.after) for step in report.trace for row in step.rows]


def test_the_trace_and_the_views_show_what_changed_in_each_part(grader):
    report = grader.grade(LIBRARY, LIBRARY.solution)
    assert (report.verdict, report.shop) == ("passed", [])
    assert [view.title for view in report.world] == ["library.db", "Files", "post service"]
    assert [step.kind for step in report.trace] == [
        "database_change",
        "files_change",
        "service_call",
    ]
    told = describe("it", report, with_trace=True)
    assert "library.db change: loans: None -> {'title': 'Emma', 'days': 14}" in told
    assert "file changed: notes/log.txt\n        Opened\n      + Lent Emma" in told
    assert 'service post: POST /letters {"title": "Emma"} -> 200 {"letters": 1}' in told


def test_a_service_call_is_listed_between_the_commits_around_it(grade_in):
    commit = executing("INSERT INTO t VALUES (1)")
    world = {"shop.sql": "CREATE TABLE t (n)", "services/echo.py": ECHO}
    report = grade_in(world, f"{ASKS}{commit}c.get('/echo')\n{commit}")
    assert [step.kind for step in report.trace] == ["shop_change", "service_call", "shop_change"]


def test_an_fts5_table_is_read_as_its_rows(grade_in):
    report = grade_in(
        {
            "shop.sql": "CREATE VIRTUAL TABLE docs USING fts5(body);"
            "INSERT INTO docs VALUES ('a cat')"
        },
        executing("INSERT INTO docs VALUES ('a dog')")
        + "print(db.execute(\"SELECT body FROM docs WHERE docs MATCH 'owl'\").fetchall())",
        prepare="lab.hide('docs', body='an owl')",
    )
    assert (report.message, report.output) == ("", "[('an owl',)]\n")
    assert changed_rows(report) == [(None, {"body": "a dog"})]
    [table] = report.shop
    assert [row.values for row in table.rows] == [["a cat"], ["a dog"]]


def test_a_table_without_row_ids_is_read_by_its_key(grade_in):
    report = grade_in(
        {
            "shop.sql": "CREATE TABLE t (n, a, b, PRIMARY KEY (b, a)) WITHOUT ROWID;"
            "INSERT INTO t VALUES (0, 'x', 1), (0, 2, 'y')"
        },
        executing("UPDATE t SET n = 5 WHERE b = 1; DELETE FROM t WHERE a = 2"),
        "expect_equal(lab.program.shop.row('t', (1, 'x'))['n'], 5, 'n')\n"
        "expect_equal(lab.hidden('t'), [{'n': 9, 'a': 'z', 'b': 3}], 'hidden')",
        "lab.hide('t', n=9, a='z', b=3)",
    )
    assert report.message == ""
    assert [row.change for row in report.shop[0].rows] == ["changed", "removed"]


def test_a_large_table_shows_the_row_that_changed(grade_in):
    report = grade_in(
        {"shop.sql": MANY},
        executing("UPDATE t SET n = 1 WHERE id = 59999"),
        "expect_equal(lab.program.shop.rows('t', n=1), [{'id': 59999, 'n': 1}], 'rows')",
    )
    assert report.message == ""
    assert changed_rows(report) == [({"id": 59999, "n": 0}, {"id": 59999, "n": 1})]
    [table] = report.shop
    assert (table.rows[-1].values, table.left_out) == ([59999, 1], 59900)


def test_a_program_that_ruins_a_database_is_told_which(grade_in):
    report = grade_in({"world/a/big.sqlite.sql": MANY}, executing("DROP TABLE t", "a/big.sqlite"))
    assert report.verdict == "failed"
    assert "cannot read a/big.sqlite" in report.message
    assert "the table t is gone" in report.message


def test_a_program_that_changes_too_many_rows_is_stopped(grade_in):
    report = grade_in({"shop.sql": MANY}, executing("UPDATE t SET n = 1"))
    assert report.verdict == "stopped"
    assert "limit of 50,000 added or changed rows, in the table t" in report.message


def test_a_lesson_has_its_tracks_world_under_its_own(grade_in):
    table = "CREATE TABLE t (n); INSERT INTO t VALUES "
    world = {"track/shop.sql": table + "(1)", "track/world/more.sql": table + "(2)"}
    world |= {"world/more.sql": table + "(3)", "track/world/a.txt": "A", "world/a.txt": "B"}
    report = grade_in(
        world,
        "print(open('a.txt').read())",
        "expect_equal(lab.world.database('more.db').rows('t'), [{'n': 3}, {'n': 4}], 'more')\n"
        "expect_equal(lab.shop.rows('t'), [{'n': 1}, {'n': 5}], 'shop')",
        "lab.hide('more.t', n=4)\nlab.hide('t', n=5)",
    )
    assert (report.message, report.output) == ("", "B\n")


def test_a_fault_in_a_databases_sql_names_its_file_and_line(grade_in):
    report = grade_in({"world/more.sql": "CREATE TABLE t (n);\nINSERT INTO u VALUES (1);"}, "1")
    assert report.verdict == "unavailable"
    assert "world/more.sql (the data of more.db), line 2" in report.message


def test_files_that_are_added_changed_and_removed_are_shown_and_hidden_ones_are_not(grade_in):
    report = grade_in(
        {f"world/{name}.txt": "one\n" for name in ("kept", "edited", "gone")},
        """
        import os
        os.remove("gone.txt")
        open("edited.txt", "w").write("two\\n")
        open("new.bin", "wb").write(b"\\xff\\0")
        print(open("secret/b.txt").read())
        """,
        prepare="lab.hide_file('secret/b.txt', 'hidden')",
    )
    assert (report.message, report.output) == ("", "hidden\n")
    shown = {file.name: file.change for file in report.world[0].files}
    assert shown == {
        "edited.txt": "changed",
        "gone.txt": "removed",
        "new.bin": "added",
        "kept.txt": "",
    }
    assert "\\u0000" not in report.to_stored()


def test_a_tool_use_has_the_world_before_and_after_and_each_start_has_a_fresh_one(grade_in):
    report = grade_in(
        {"world/log.txt": "", "services/echo.py": ECHO},
        ASKS
        + "def note(text):\n    open('log.txt', 'a').write(text)\n    c.get('/echo')\nnote('a')",
        """
        use = lab.use_tool("note", text="b")
        edit, call = use.world_after.changes_since(use.world_before)
        expect_equal((edit.before, edit.after, call.response.data[0]), ("a", "ab", 12), "The use")
        again = lab.start().world
        expect_equal(again.files["log.txt"], "a", "The log")
        expect_equal(again.service("echo").state, {"count": 11}, "The state")
        """,
        "lab.set_state('echo', count=10)",
    )
    assert report.message == ""


@pytest.mark.parametrize(
    "code",
    [
        "os.symlink('/usr/lib/os-release', 'link')",
        "os.mkfifo('pipe')",
        "for n in 'ab': open(n, 'w').truncate(15_000_000)",
        "os.makedirs('a/' * 50)",
    ],
)
def test_files_that_cannot_be_read_safely_are_the_programs_fault(grade_in, code):
    report = grade_in({"world/a.txt": "A"}, f"import os\n{code}")
    assert report.verdict in ("failed", "crashed"), report.message


def test_no_file_is_read_through_a_link_to_a_folder(grade_in):
    report = grade_in(
        {},
        "import contextlib, os\n"
        "with contextlib.suppress(PermissionError):  # Landlock's isolation has no links.\n"
        "    os.symlink(os.path.dirname(os.__file__), 'lib')",
        "expect_equal(lab.program.read_file('lib/os.py'), None, 'The file')",
    )
    assert report.message == ""


def test_a_service_is_reached_over_http_and_is_no_model_call(grade_in):
    report = grade_in(
        {"track/services/echo.py": ECHO},
        ASKS
        + """print(c.post("/echo?a=é", json={"b": 1}, headers={"X-Key": "k"}).json())
print(c.post("/echo", content="{").json())
busy = c.get("/busy")
print(busy.status_code, busy.headers["retry-after"], busy.text)
print(c.get("/other").status_code, c.post("/echo", content="x" * 300_000).status_code)""",
        "expect_equal(lab.program.model_calls, 0, 'Model calls')",
    )
    assert report.output.splitlines() == [
        "[1, {'a': 'é'}, {'b': 1}, 'k']",
        "[2, {}, None, None]",
        "429 3 Later",
        "404 413",
    ]
    assert [call.status for call in report.world[0].calls] == [200, 200, 429, 404, 413]
    assert report.trace == report.world[0].calls


def test_a_program_that_keeps_asking_a_service_is_stopped(grade_in):
    report = grade_in({"services/echo.py": ECHO}, ASKS + "while True: c.get('/busy')")
    assert (report.verdict, report.line) == ("stopped", 3)
    assert "200 requests to a service" in report.message


def test_a_service_that_raises_is_the_lessons_fault(grade_in):
    report = grade_in({"services/echo.py": "def answer(*_): 1 / 0"}, ASKS + "c.get('/')")
    assert report.verdict == "unavailable"
    assert 'File "services/echo.py", line 1' in report.message


def test_a_service_answers_head_and_may_repeat_any_text_in_a_header(grade_in):
    service = (
        "from lessons.lab.api import Response\n"
        "def answer(request, state): return Response('Go', 302, {'Location': request.query['to']})"
    )
    code = (
        ASKS
        + "r = c.head('/', params={'to': '/é\\r\\nx: y'})\nprint(r.headers['location'], r.content)"
    )
    report = grade_in({"services/echo.py": service}, code)
    assert report.output == "/%C3%A9%0D%0Ax: y b''\n"


def test_a_log_without_end_is_stopped_at_the_limit_on_files(grade_in):
    code = "log = open('log.txt', 'w')\nwhile True: log.write('retry\\n' * 100)"
    report = grade_in({"world/a.txt": "A"}, code)
    assert (report.verdict, "16 MiB of files" in report.message) == ("stopped", True)


def test_a_large_file_shows_the_line_that_changed_and_a_binary_one_its_size(grade_in):
    text = "".join(f"line {number}\n" for number in range(100_000))
    code = """
    text = open("a.txt").read()
    open("a.txt", "w").write(text.replace("line 70000\\n", "new\\n"))
    open("b.bin", "wb").write(bytes(5000))
    open("c.txt", "w").write("x\\n" * 2_000_000)
    """
    a, b, c = grade_in({"world/a.txt": text}, code).world[0].files
    assert [(line.kind, line.text) for line in a.differences[2:6]] == [
        ("same", "line 69999"),
        ("removed", "line 70000"),
        ("added", "new"),
        ("same", "line 70001"),
    ]
    assert [line.text for line in b.differences] == ["(5,000 bytes that are not text)"]
    assert (a.is_cut, c.is_cut, len(c.differences)) == (False, True, 200)


def test_an_authors_table_is_shown_whatever_index_stands_beside_it(grade_in):
    sql = """
    CREATE TABLE notes_content (id INTEGER PRIMARY KEY, body);
    CREATE VIRTUAL TABLE notes USING fts5(body, content='notes_content', content_rowid='id');
    CREATE TABLE notes_parent (id);
    CREATE VIRTUAL TABLE bare USING fts5(body, content='', columnsize=0);
    CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
    """
    report = grade_in(
        {"shop.sql": sql, "world/empty.sql": ""},
        "pass",
        "expect_equal(lab.program.world.database('empty.db').tables, {}, 'Its tables')",
    )
    assert report.message == ""
    assert [table.name for table in report.shop] == [
        "notes_content",
        "notes",
        "notes_parent",
        "boxes",
    ]


@pytest.mark.parametrize("name", ["docs/secret.md", "docs", "Docs/a.md"])
def test_a_file_in_the_place_of_a_hidden_one_must_be_renamed(grader, name):
    checks = (
        "from lessons.lab.api import *\n"
        "@prepare\ndef hide(lab): lab.hide_file('docs/secret.md', 'swordfish')\n"
        "@check\ndef nothing(lab): 'Nothing'"
    )
    lesson = LessonSource({**BARE, "checks.py": checks})
    report = grader.grade(lesson, Program({"main.py": "pass", name: "Mine"}))
    assert (report.verdict, report.hint) == ("failed", "Rename your file or folder of that name.")
    assert "swordfish" not in report.to_stored()


def test_long_values_are_shown_whole_until_the_database_has_had_its_share(grade_with):
    sql = "CREATE TABLE pages (text);" + f"INSERT INTO pages VALUES ('{'x' * 2000}');" * 40
    [table] = grade_with(lesson_of(files={"shop.sql": sql}), "pass").shop
    assert [len(row.values[0]) for row in table.rows] == [2000] * 32 + [301] * 8
