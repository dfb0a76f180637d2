import ast
import fcntl
import gzip
import json
import sys
import textwrap

import pytest

from lessons.libraries import store
from lessons.libraries.docstrings import shorten
from lessons.libraries.names import INSTALLED, LIBRARIES
from lessons.libraries.stubs import stub_of
from lessons.pages.templatetags.programs import libraries_url
from tests.editor.analysis import written
from tests.support.waiting import eventually


@pytest.fixture
def folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return tmp_path / "libraries"


def test_a_visitor_gets_stubs_once_they_are_written_and_may_keep_them(client, folder):
    """With no `db` fixture, a query would fail this test."""
    url = f"{libraries_url()}wave.json"
    first = client.get(url)
    assert (first.status_code, first["Cache-Control"]) == (202, "no-store")
    eventually(lambda: client.get(url).status_code == 200)
    response = client.get(url, headers={"Accept-Encoding": "gzip"})
    assert "immutable" in response["Cache-Control"]
    assert response["Vary"] == "Accept-Encoding"
    assert json.loads(gzip.decompress(response.content)) == client.get(url).json()
    assert "class Wave_read" in client.get(url).json()["wave"]
    assert "wave" not in sys.modules


def test_the_index_names_the_libraries_and_the_builtins(client):
    index = client.get(libraries_url()).json()
    assert index["packages"]["_sqlite3"] == "sqlite3"
    assert index["packages"].keys() >= INSTALLED
    assert "print" in index["builtins"]


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["lessons", "tutor", "django", "antigravity", "..%2Fsecret-key"])
def test_nothing_but_a_library_is_read(client, folder, name):
    assert client.get(f"{libraries_url()}{name}.json").status_code == 404
    assert not folder.exists()


def test_a_page_from_before_an_upgrade_is_sent_to_the_current_stubs(client):
    assert client.get("/libraries/0123/").url == libraries_url()
    assert client.get("/libraries/0123/json.json").url == f"{libraries_url()}json.json"


def test_installing_a_package_changes_the_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    before = store.version.__wrapped__()
    (tmp_path / "anthropic-99.0.dist-info").mkdir()
    assert store.version.__wrapped__() != before


def test_the_stubs_of_an_earlier_version_are_removed(folder):
    (folder / "0123").mkdir(parents=True)
    written(folder, "json")
    assert [found.name for found in folder.glob("*/")] == [store.version()]


def test_only_one_library_is_written_at_a_time(folder, monkeypatch):
    folder.mkdir()
    monkeypatch.setattr(store.threading, "Thread", None)  # Starting a writer would fail.
    with (folder / "writing.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert store.gzipped_stubs(folder, "json") is None


def test_a_library_that_cannot_be_written_is_logged_and_not_tried_again(folder, caplog):
    (folder / store.version() / "json.json.gz.part").mkdir(parents=True)
    with pytest.raises(store.NoStubs):
        written(folder, "json")
    eventually(lambda: "stubs of json were not written" in caplog.text)


def test_this_project_is_no_library():
    assert LIBRARIES.isdisjoint({"lessons", "tutor", "tests", "django"})


def test_a_stub_keeps_what_a_type_checker_would_see_and_no_body():
    source = '''
        import sys
        if sys.version_info < (3, 0):
            old = 1
        class Shop:
            size: int
            """How many.

            More than a tooltip has room for."""
            def __init__(self, name: str):
                self.name = name
                connect("password")
            def _hidden(self): ...
    '''
    expected = """
        import sys
        class Shop:
            size: int
            "How many."
            def __init__(self, name: str):
                self.name = name
    """
    assert stub_of(textwrap.dedent(source)) == ast.unparse(ast.parse(textwrap.dedent(expected)))


@pytest.mark.parametrize(
    "docstring",
    [
        "Adds [two](x.md).\n\nMore.\n\nArgs:\n  a: The\n    first.\n\n    More.\n  b: Unasked.",
        "add(a, b)\n\nAdds two.\n\nParameters\n----------\na : int\n    The first.\nb : int",
    ],
)
def test_a_docstring_is_cut_to_its_first_paragraph_and_its_parameters(docstring):
    assert shorten(docstring, ["a"]) == "Adds two.\n\nArgs:\n    a: The first."
