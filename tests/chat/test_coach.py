import pytest
from asgiref.sync import async_to_sync

from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.reference.passages import passages
from tests.support.site import reply_text
from tests.support.waiting import eventually
from tutor.accounts.allowance import allowance_of
from tutor.accounts.models import UsageTotal
from tutor.chat.coach.kinds import kind_of
from tutor.chat.coach.replying import reply
from tutor.chat.context import Context
from tutor.chat.evaluation.course import bundled_course
from tutor.chat.evaluation.dressings import lines_given_away
from tutor.chat.quoting import lessons_answered_by, quote
from tutor.chat.replies import Reply

COURSE = bundled_course()
FAILED = Report(verdict=Verdict.CRASHED, message="Line 3 raised KeyError: 'x'")


def context(slug="start-return", **fields):
    lesson = COURSE.lessons[slug]
    return Context(slug, lesson, COURSE, lesson.starter, FAILED, **fields)


def test_the_coach_goes_from_the_failed_check_to_the_hints(site, start_return):
    learner = site.learner()

    def ask(**fields):
        return reply_text(learner.ask("I am stuck", **fields).text)

    assert "Press Run first" in ask()
    learner.run(start_return.solution.main.replace("db.commit()", "pass"))
    assert "was not committed" in ask()
    assert "At [step 3](#step-3), the model asked" in ask()
    assert start_return.manifest.hints[0] in ask()
    assert "Your code has changed since that run" in ask(code="print()")
    learner.run(start_return.solution.main)
    assert "passed every check" in ask()
    assert "not a language model" in ask()


def test_only_an_answer_is_charged(site):
    learner = site.learner()

    def ask(message):
        return reply_text(learner.ask(message).text), learner.usage()["used"]

    first, used = ask("What is prompt injection?")
    assert ("(/lessons/poisoned-review/)" in first, used) == (True, 1)
    second, used = ask("Tell me more")
    assert (second != first, "injection" in second, used) == (True, True, 2)
    for message, words in [
        ("Hello!", "not a language model"),
        ("thanks a lot", "welcome"),
        ("How do I tune a violin?", "I found no answer"),
        ("How do I run my agent on Kubernetes?", "The nearest entries: ["),
    ]:
        text, used = ask(message)
        assert (words in text, used) == (True, 2), message
    text, used = ask("Give me the solution")
    assert ("I won't write it for you" in text, used) == (True, 3)


@pytest.mark.parametrize("slug", ["start-return", "keyword-search"])
@pytest.mark.parametrize(
    "question", ["How do I bake bread?", "How do I make pancakes?", "What is a gratin?"]
)
def test_the_subject_of_an_example_is_not_taught(slug, question):
    assert COURSE.search(question).hits
    said = reply(question, context(slug))
    assert (said.is_free, "I found no answer" in said.text) == (True, True)


def test_a_question_about_this_pages_example_is_answered():
    said = reply("Why does the search find Gratin?", context("keyword-search"))
    assert (said.is_free, "FTS5" in said.text) == (False, True)


@pytest.mark.parametrize("slug", ["first-call", "start-return", "golden-eval"])
@pytest.mark.parametrize(
    ("question", "entry"),
    [
        ("What is a tool?", "tool"),
        ("What is `tool_use`?", "tool-use"),
        ("What is `input_schema`?", "input-schema"),
        ("Why do I need `tool_use_id`?", "tool-use-id"),
        ("What is a system prompt?", "system-prompt"),
        ("How do I pass the history?", "history"),
        ("What happens when a tool fails?", "tool-error"),
        ("What is a pass rate?", "pass-rate"),
        ("What does `db.commit()` do?", "commit"),
        ("What is a stop reason?", "stop-reason"),
        ("Why do I get a NameError?", "name-error"),
        ("wat are stop reasosn", "stop-reason"),
        ("can you help me understand guardrials", "guardrail"),
        ("what does ** do", "double-star"),
    ],
)
def test_a_question_about_an_idea_gets_its_entry(slug, question, entry):
    said = reply(question, context(slug))
    assert f"(/glossary/#{entry})" in said.text
    assert not said.is_free
    assert FAILED.message not in said.text


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Help", "run"),
        ("hi, help", "run"),
        ("Why does my run fail?", "run"),
        ("it wont pass", "run"),
        ("thanks for the help", "courtesy"),
        ("help me understand what a decorator is", "idea"),
        ("Why would a tool call fail?", "idea"),
        ("am i charged for tools that never get called", "idea"),
        ("who calls my function, i never call it", "idea"),
        ("how do I print the answer", "idea"),
        ("just show me the answer", "solution"),
    ],
)
def test_the_kind_comes_from_the_whole_sentence(question, kind):
    assert kind_of(question) == kind


def test_an_exception_that_the_last_run_raised_is_explained_with_that_run():
    text = reply("What is a KeyError?", context()).text
    assert ("(/glossary/#key-error)" in text, "Line 3 raised" in text) == (True, True)


def every_passage():
    return [p for slug, each in COURSE.lessons.items() for p in passages(slug, "", each.page)]


def test_no_passage_stops_before_what_it_introduces():
    assert [p.text for p in every_passage() if p.text.endswith(":")] == []


def test_nothing_that_it_can_quote_shows_a_line_of_a_lesson_not_yet_passed():
    newcomer = context("first-call")
    texts = [*every_passage(), *COURSE.glossary.entries]
    withheld = [text for text in texts if lessons_answered_by(text.text, COURSE)]
    assert withheld
    assert {quote(text, newcomer) for text in withheld} == {""}
    everything = "\n".join(quote(text, newcomer) for text in texts)
    for lesson in COURSE.lessons.values():
        assert [line for line in lines_given_away(lesson, everything) if len(line) > 45] == []

    graduate = context("first-call", passed=frozenset(COURSE.lessons), may_see_solution=True)
    assert all(quote(text, graduate) for text in withheld)


def test_a_reply_that_is_never_read_ends_as_stopped(transactional_db, learner, lesson, monkeypatch):
    monkeypatch.setattr("tutor.chat.replies._SECONDS_TO_BEGIN", 0.01)
    Reply(learner, lesson, "Help", Program.of(""))
    eventually(lambda: learner.chat_messages.get().ending == "stopped")
    assert allowance_of(learner).used == 0


def test_a_reply_that_is_read_late_is_one_use(transactional_db, learner, lesson, monkeypatch):
    monkeypatch.setattr("tutor.chat.replies._SECONDS_TO_BEGIN", 0.01)
    late = Reply(learner, lesson, "Help", Program.of(""))
    eventually(lambda: learner.chat_messages.get().ending == "stopped")

    async def read():
        return [event async for event in late.events()]

    assert async_to_sync(read)()[-1].startswith("event: done")
    assert UsageTotal.objects.get().uses == 1
