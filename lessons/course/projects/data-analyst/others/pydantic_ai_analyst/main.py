"""An analyst on Pydantic AI, which finds the schema through its tools."""

import logging
from dataclasses import dataclass

from analyst import agent
from pydantic_ai import UsageLimits
from reader import Reader


@dataclass
class Report:
    answered: bool
    text: str
    queries: list[str]


def ask(database: str, question: str) -> Report:
    try:
        with Reader(database) as reader:
            result = agent.run_sync(question, deps=reader, usage_limits=UsageLimits(request_limit=8))
    except Exception:
        logging.exception("No answer")
        return Report(False, "There is no answer this time.", [])
    return Report(True, result.output.summary, reader.ran)


if __name__ == "__main__":
    print(ask("bikes.db", "Which station has the most rides?"))
