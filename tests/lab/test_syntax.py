import ast
import gc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lessons.lab.values.source import syntax_fault


@contextmanager
def another_thread_parsing_at_every_collection():
    def parse_elsewhere(phase, details):
        other_thread.submit(ast.parse, "1").result()

    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(int).result()
        gc.callbacks.append(parse_elsewhere)
        try:
            yield
        finally:
            gc.callbacks.remove(parse_elsewhere)


def test_code_is_read_while_another_thread_parses(start_return):
    with another_thread_parsing_at_every_collection():
        assert syntax_fault(start_return.solution.main * 5) == ""


def test_collection_goes_on_after_code_that_does_not_parse():
    assert syntax_fault("def") == "line 1: invalid syntax"
    assert gc.isenabled()
