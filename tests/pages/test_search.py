import re

import pytest

from lessons.catalog import loading, publishing
from lessons.catalog.models import Lesson
from lessons.reference.glossary import Entry
from tests.support.tracks import lesson_source, track_folder

PAGE = f"""An opening about kettles in São Paulo.

## The idea

{"Padding goes first. " * 30}Water is boiling, and `pour_water` serves it. {"More follows. " * 30}

| part | job |
| --- | --- |
| spout | pours <script>alert(1)</script> |

```python run
print("teapot")
```

## The idea

Milk and water.

## Assignment

Keep `BREW_SECONDS` at the top level. Why?

```answer
Because of the walrus.
```

- And in a list?

  ```Answer please
  Because of the narwhal.
  ```

## Hint

Ask the penguin.

### More

Ask the puffin.

## Try this

Add sugar.

### The solution

It is the albatross.
"""
GLOSSARY = [
    Entry(slug="steam", term="steam", also=("vapour",), text="What boiling water gives."),
    Entry(slug="with", term="`with`", text="It closes what it opened."),
    Entry(slug="boil", term="boil", text="To heat until it bubbles."),
]


@pytest.fixture(autouse=True)
def course(db):
    tea = lesson_source("Tea", PAGE, hints=["Ask the pelican."], summary="A first infusion.")
    lessons = {
        "tea": type(tea)({**tea.files, "solution.py": "cormorant = 1\n"}),
        "secret": lesson_source("Secret", "The flamingo drinks water.", listed=False),
    }
    loading.load([track_folder("drinks", lessons)], GLOSSARY, bundled=False)


@pytest.fixture
def search(client):
    def results_for(query, **more):
        response = client.get("/search/", {"q": query, **more})
        assert response.status_code == 200
        return " ".join(response.text.partition("<main")[2].partition("</form>")[2].split())

    return results_for


def links(page):
    return re.findall(r'href="([^"]*#[^"]*)"', page)


def test_a_result_marks_its_words_in_an_excerpt_and_leads_to_its_section(client, search):
    page = search("boil water")
    assert links(page) == ["/glossary/#steam", "/lessons/tea/#section-the-idea"]
    assert "<mark>Water</mark> is <mark>boiling</mark>, and <code><mark>pour_water</mark>" in page
    assert re.search(r"… [\w. ]{20,80} <mark>Water.*?serves it[\w. ]{50,200} …", page)
    assert '<h2 id="section-the-idea">' in client.get("/lessons/tea/").text


@pytest.mark.parametrize(
    ("query", "anchor", "marked"),
    [
        ("kettle", "lesson-title", "kettles"),
        ("infusion", "lesson-title", "infusion"),
        ("sao", "lesson-title", "São"),
        ("spout", "section-the-idea", "spout"),
        ("teapot", "section-the-idea", "teapot"),
        ("milk", "section-the-idea-2", "Milk"),
        ("brew_seconds", "section-assignment", "BREW_SECONDS"),
        ("sugar", "section-try-this", "sugar"),
    ],
)
def test_every_part_that_a_page_shows_is_found(client, search, query, anchor, marked):
    page = search(query)
    assert links(page) == [f"/lessons/tea/#{anchor}"]
    assert f"<mark>{marked}</mark>" in page
    assert f'id="{anchor}"' in client.get("/lessons/tea/").text


HELD_BACK = ["walrus", "narwhal", "penguin", "puffin", "albatross", "pelican", "cormorant"]


@pytest.mark.parametrize("word", [*HELD_BACK, "flamingo"])
def test_no_answer_hint_solution_or_unlisted_lesson_is_found_or_quoted(search, word):
    assert f"Nothing matches “{word}”" in search(word)
    for query in (word[:-1], "BREW_SECONDS", "list", "sugar", "water", "ask"):
        assert word not in search(query)


def test_it_follows_what_is_published_and_listed(search, author):
    lesson = Lesson.objects.get(slug="tea")
    publishing.revise(lesson, {**lesson.source.own_files, "lesson.md": "Now on coffee."}, author)
    assert not links(search("coffee"))
    publishing.publish(lesson, lesson.unpublished)
    assert links(search("coffee"))
    Lesson.objects.filter(slug="tea").update(is_listed=False)
    assert not links(search("coffee"))


@pytest.mark.parametrize(
    ("query", "slug"), [("boil", "boil"), ("vapour", "steam"), ("with", "with")]
)
def test_the_entry_that_a_query_names_comes_first(search, query, slug):
    assert links(search(query))[0] == f"/glossary/#{slug}"


@pytest.mark.parametrize("query", ["kettels", "kett", "ket"])
def test_a_slip_or_a_words_beginning_is_respelled_and_says_so(search, query):
    page = search(query)
    assert "so this is for “kettles”" in page
    assert "<mark>kettles</mark>" in page


def test_when_no_section_has_every_word_it_says_so(search):
    assert "No section has all" not in search("milk water")
    page = search("milk water zeppelin")
    assert "No section has all" in page
    assert links(page) == ["/lessons/tea/#section-the-idea-2"]


def test_an_empty_query_and_one_of_common_words_each_say_what_to_type(search):
    assert "Search every lesson and the glossary" in search("  ")
    assert "very common words are passed over" in search("how is it")


def test_many_lessons_come_in_pages(search):
    lessons = {f"l{n}": lesson_source(f"L{n}", "On cocoa.") for n in range(12)}
    loading.load([track_folder("more", lessons)], bundled=False)
    first, second = search("cocoa"), search("cocoa", page=2)
    assert "Found in 12 lessons." in first
    assert 'href="?q=cocoa&amp;page=2"' in first
    assert (len(links(first)), len({*links(first), *links(second)})) == (10, 12)
    assert links(search("cocoa", page="x")) == links(first)


@pytest.mark.parametrize(
    "query", ['"', "a AND (b", "*", "NEAR(", "<script>", "alert", "_", "İ", "é" * 5000]
)
def test_a_query_and_a_page_stay_text(client, query):
    response = client.get("/search/", {"q": query})
    assert (response.status_code, "<script>" in response.text) == (200, False)


@pytest.mark.parametrize("path", ["/", "/lessons/tea/", "/search/", "/accounts/login/", "/none/"])
def test_every_page_has_the_box_once(client, path):
    assert client.get(path).text.count('action="/search/"') == 1
