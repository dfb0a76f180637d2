"""Prices, set-ups and small contexts, through the providers' own SDKs."""

import asyncio
import json
import sys
from decimal import Decimal

import pytest
from pydantic_ai.models import infer_model

from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from tests.support.provider import USAGE
from tests.support.site import MANAGE, Site, manage, reply_text
from tutor.accounts.models import Budget
from tutor.chat.agent import Answering
from tutor.chat.context import Context
from tutor.chat.evaluation.course import bundled_course
from tutor.chat.models import Message

COURSE = bundled_course()
NOTE_IMPORTS_ON_THE_LOOP = """
import asyncio, sys
sys.path.insert(0, {root!r})

def note(event, arguments):
    if event == "import" and asyncio._get_running_loop():
        print("On the loop:", arguments[0], file=sys.stderr, flush=True)

sys.addaudithook(note)
from tutor.cli import main
main()
"""


@pytest.fixture
def ask(provider, settings, monkeypatch):
    for name, value in provider.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OLLAMA_BASE_URL", provider.settings["OPENAI_BASE_URL"])

    def run(model, question="Why?", slug="start-return", code="", **more):
        settings.TUTOR_MODEL = model
        context = Context(slug, COURSE.lessons[slug], COURSE, Program.of(code), **more)
        answering = Answering(question, context, infer_model(model))
        asyncio.run(answering.run(print))
        return answering

    return run


def test_cached_input_is_priced_as_cached(ask, provider):
    model = "openai-chat:gpt-4o-mini"
    full = Budget().cost_of(model, ask(model).tokens())
    provider.usage = USAGE | {"prompt_tokens_details": {"cached_tokens": 800}}
    assert full - Budget().cost_of(model, ask(model).tokens()) == 800 * Decimal("0.075") / 10**6


def test_a_server_that_reports_no_usage_is_estimated(ask, provider):
    provider.usage = None
    tokens = ask("openai-chat:any").tokens()
    assert (tokens.read > 2000, tokens.written) == (True, 10)


def test_a_model_with_no_price_is_named_on_status_until_it_has_one(client, owner, settings):
    settings.TUTOR_MODEL, settings.LIVE_MODEL = "openai-chat:my-own", "anthropic:claude-haiku-4-5"
    page = client.get("/admin/status/").text
    assert page.count("No price is known for") == page.count("for openai-chat:my-own") == 1
    Budget.objects.create(input_price=1)
    assert "No price is known" not in client.get("/admin/status/").text


def test_doctor_warns_of_a_model_with_no_price(site_with_model, provider):
    result = site_with_model.manage("doctor")
    assert result.returncode == 0
    assert "warn  No price is known for openai-chat:stand-in" in result.stdout


@pytest.mark.parametrize("provider_name", ["groq", "google"])
def test_a_missing_package_gets_its_install_command(tmp_path, provider_name):
    result = manage("doctor", DATA_DIR=str(tmp_path), TUTOR_MODEL=f"{provider_name}:any")
    assert f'-m pip install "pydantic-ai-slim[{provider_name}]==' in result.stdout


def test_ollamas_default_context_is_the_default(tmp_path):
    code = "from django.conf import settings; print(settings.TUTOR_CONTEXT_TOKENS)"
    result = manage("shell", "-v0", "-c", code, DATA_DIR=str(tmp_path), TUTOR_MODEL="ollama:qwen3")
    assert result.stdout == "4096\n"


@pytest.mark.parametrize("slug", COURSE.lessons)
def test_a_prompt_fits_a_small_context_and_keeps_what_matters(ask, provider, settings, slug):
    settings.TUTOR_CONTEXT_TOKENS = 4096
    code = "\n".join(f"line_{number} = 'é'" for number in range(1, 3000))
    report = Report(
        verdict=Verdict.CRASHED, message="It broke.", file="main.py", line=2000, output="x" * 9000
    )
    history = [Message(question="q" * 900, reply="r" * 900)] * 9
    ask("ollama:qwen3", "Why? " * 100, slug, code, report=report, history=history)
    [request] = provider.requests
    sent = "".join(message["content"] for message in request["messages"])
    assert len(sent.encode()) / 3 + request["max_tokens"] <= 4096
    for kept in ("## Assignment", "line_2000 ", "It broke.", "Never write the code", "Why? " * 100):
        assert kept in sent
    assert "tools" not in request


def test_the_first_question_imports_no_sdk_on_the_event_loop(tmp_path, provider):
    (script := tmp_path / "noting.py").write_text(
        NOTE_IMPORTS_ON_THE_LOOP.format(root=str(MANAGE[1].parent))
    )
    command = (sys.executable, script)
    with Site(tmp_path, "--no-worker", command=command, **provider.settings) as site:
        learner = site.learner()
        before = len(site.log)
        assert reply_text(learner.ask("Why?").text)
        imported = [line.split()[-1] for line in site.log[before:].splitlines()]
    slow = [name for name in imported if name.startswith(("openai", "genai_prices"))]
    assert slow == [], json.dumps(imported)
