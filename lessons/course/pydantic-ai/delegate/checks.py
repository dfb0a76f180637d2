import re
from functools import cache

from model import LANGUAGES, is_translator, reply
from track.checks import (
    expect_a_request,
    expect_answer_printed,
    expect_tool,
    start_with,
    unguessable,
)

from lessons.lab.api import check, expect, explain, fail, summary

TOOL = "translate"
PHRASES = ("thank you", "where is the station")


@cache
def errand(lab):
    """Another start, in which two phrases are translated. Also its model and its language."""
    model, language = unguessable(lab, reply), lab.random.choice(LANGUAGES[1:])
    message = 'How do I say "{}" and "{}" in {}?'.format(*PHRASES, language)
    return start_with(lab, message, model=model), model, language


def delegated(program):
    """The requests that are no part of the user's own conversation."""
    return [chat for chat in program.requests if chat.question != program.requests[0].question]


@check
def offers_the_tool(lab):
    """The trip agent is offered `translate`"""
    expect_a_request(lab)
    expect_tool(lab, TOOL, "phrase", "language", hint="Step 2 writes the tool and registers it.")


@check
def runs_a_translator(lab):
    """The tool runs a second agent, which has its own instructions and no tools"""
    program, _, _ = errand(lab)
    expect(
        delegated(program),
        f"`{TOOL}` sent no request of its own about the phrase, so no second agent was asked.",
        hint="The tool's body runs the translator, on a prompt made from its arguments.",
        at=TOOL,
    )
    for chat in delegated(program):
        expect(
            not chat.tools,
            f"`{TOOL}` sent a request with the trip agent's tools, or others. The translator "
            "should have none.",
            hint="Which agent does your tool run?",
            at=TOOL,
        )
        expect(
            is_translator(chat),
            f"The second agent's instructions, “{chat.system:.150}”, do not tell it to translate.",
            hint="The practice model looks for “translate” or “translator” in them.",
            at="translator",
        )


@check
def briefs_the_translator(lab):
    """The translator is told the phrase and the language"""
    program, _, language = errand(lab)
    briefs = [f"{chat.system} {chat.question}".lower() for chat in delegated(program)]
    for phrase in PHRASES:
        for what, word in (("phrase", phrase), ("language", language)):
            expect(
                any(word.lower() in brief for brief in briefs),
                f"Asked for “{phrase}” in {language}, the translator was not told the {what}.",
                hint="It cannot see the conversation. It knows only what your tool sends it.",
                at=TOOL,
            )


@check
def passes_the_translation_on(lab):
    """The tool returns the translation, and the program prints the answer"""
    program, model, _ = errand(lab)
    translations = [model(chat).text for chat in delegated(program)]
    for use in program.uses_of(TOOL):
        expect(
            use.text.strip() in translations,
            f"`{TOOL}` returned `{use.text:.150}`, where the translator's answer alone was "
            "expected.",
            hint="A run returns an object. The answer is one of its attributes.",
            at=TOOL,
        )
    expect_answer_printed(program)


@check
def counts_every_request(lab):
    """`Requests:` counts the translator's requests too"""
    for program in (lab.program, errand(lab)[0]):
        printed = re.findall(r"Requests: *(\d+)", program.output)
        seen = f"`Requests: {printed[-1]}`" if printed else "no `Requests:` line"
        is_outer_only = str(program.model_calls - len(delegated(program))) in printed
        expect(
            str(program.model_calls) in printed,
            f"The two agents sent {program.model_calls} requests, and your program printed {seen}.",
            hint="Print the outer run's own count. Step 3 has the inner run add to it.",
            at=TOOL if is_outer_only else ("Requests:", TOOL),
        )


@summary
def who_was_asked(lab):
    inner = len(delegated(lab.program))
    yield f"Requests from the trip agent: {lab.program.model_calls - inner}"
    yield f"Requests from the translator: {inner}"


@explain
def mistakes_with_the_inner_run(lab, crash):
    if "run_sync" in crash.message or "event loop is already running" in crash.message:
        fail(
            "`run_sync` was called inside a tool, while another run was already under way.",
            hint="See “A run inside a run” for the way to wait for an agent from a tool.",
        )
    if "coroutine" in crash.message:
        fail(
            "The translator's run was never awaited, so you have a coroutine and not a result.",
            hint="See “A run inside a run” for the two keywords that a tool needs.",
            at=TOOL,
        )
