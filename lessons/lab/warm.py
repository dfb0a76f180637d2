"""The warm server's main module. The examiner and the learner's process are both forks of it."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from lessons.lab import api  # noqa: F401 - imported now, because the sandbox hides our files
from lessons.lab.examiner.examination import examine
from lessons.lab.examiner.rehearsal import (
    rehearse,
    rehearse_in_memory,
    report_on,
    serve_a_tool,
    use_general_model,
)
from lessons.lab.examiner.threaded_model import practice_model
from lessons.lab.learner import runner, warming
from lessons.sandbox.server import serve


def warm_up(use_more_libraries: Callable[[], None]) -> None:
    with practice_model(warming.reply, {"mcp": serve_a_tool}) as exchanges:
        with warming.without_optional_libraries():
            warming.use_libraries()
        use_more_libraries()
    report_on(exchanges)
    use_general_model()
    rehearse_in_memory()
    runner.own_modules()


def main(use_more_libraries: Callable[[], None] = lambda: None) -> None:
    examiner = SimpleNamespace(rehearse=rehearse, examine=examine)
    serve(partial(warm_up, use_more_libraries), examiner, runner)


if __name__ == "__main__":
    main()
