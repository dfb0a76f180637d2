"""The agent and its tools."""

import re

import runner
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext
from workspace import Workspace


class Outcome(BaseModel):
    explanation: str
    tests_pass: bool


agent = Agent(
    "openai:gpt-5.4-mini",
    deps_type=Workspace,
    output_type=Outcome,
    instructions="Mend the code so that its tests pass. The tests are right.",
    model_settings={"timeout": 45},
    retries=15,
)


@agent.instructions
def the_files(ctx: RunContext[Workspace]) -> str:
    return f"The files: {', '.join(ctx.deps.before)}"


def bounded(lines: list[str]) -> dict:
    kept, room = [], 6500
    for line in lines:
        if (room := room - len(line) - 8) < 0:
            break
        kept.append(line.encode(errors="replace").decode())
    return {"lines": kept, "has_more": len(kept) < len(lines)}


@agent.tool
def get_source(ctx: RunContext[Workspace], filename: str, offset: int = 0) -> dict:
    """The contents of a file, from a line onwards."""
    return bounded(ctx.deps.text_of(filename).splitlines()[offset:])


@agent.tool
def where_is(ctx: RunContext[Workspace], regex: str, extension: str = "") -> dict:
    """Every line that matches a regular expression."""
    try:
        pattern = re.compile(regex)
    except re.error as error:
        raise ModelRetry(str(error)) from error
    return bounded([
        f"{name}:{number}:{line}"
        for name in ctx.deps.before
        if name.endswith(extension)
        for number, line in enumerate(ctx.deps.text_of(name).splitlines(), 1)
        if pattern.search(line)
    ])


@agent.tool
def mend(ctx: RunContext[Workspace], filename: str, before: str, after: str) -> str:
    """Substitute one piece of a file for another."""
    ctx.deps.swap(filename, before, after)
    return "Done."


@agent.tool
def verify(ctx: RunContext[Workspace]) -> dict:
    """Runs the repository's test suite."""
    try:
        run = runner.run_tests(ctx.deps.top)
    except runner.RunnerError as error:
        return {"error": str(error)}
    lines = [f"{each['test']}: {each['message'].splitlines()[-1]}" for each in run["failures"]]
    return run | {"failures": bounded(lines), "failed": len(lines)}
