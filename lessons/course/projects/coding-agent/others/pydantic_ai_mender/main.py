"""A coding agent on Pydantic AI, which watches its run one step at a time."""

import logging
from dataclasses import dataclass

import runner
from mender import Outcome, agent
from pydantic_ai import Agent, UsageLimits
from workspace import Workspace


@dataclass
class Report:
    passed: bool
    text: str
    changed: list[str]


async def work(workspace: Workspace, task: str) -> Outcome | None:
    asked = []
    async with agent.iter(task, deps=workspace, usage_limits=UsageLimits(request_limit=10)) as run:
        async for node in run:
            if Agent.is_call_tools_node(node):
                asked.append([(c.tool_name, c.args_as_dict()) for c in node.model_response.tool_calls])
                if asked[-3:] == [asked[-1]] * 3:
                    return None
    return run.result.output


async def fix(folder: str, task: str) -> Report:
    workspace = Workspace(folder)
    try:
        outcome = await work(workspace, task)
        if outcome and runner.run_tests(folder)["passed"]:
            return Report(True, outcome.explanation, workspace.changed())
    except Exception:
        logging.exception("The task failed")
    return Report(False, "This needs a person.", workspace.changed())


if __name__ == "__main__":
    import asyncio

    print(asyncio.run(fix("repos/bakery", "Make the tests pass.")))
