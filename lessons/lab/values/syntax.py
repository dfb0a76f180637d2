"""Parsing Python in a process that has threads."""

import ast
import gc
import threading

_lock = threading.Lock()


def parse(code: str) -> ast.Module:
    # Early releases of Python 3.11 raise SystemError if another thread parses while this tree is
    # being built (python/cpython#106905). Only a garbage collection lets one in.
    with _lock:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return ast.parse(code)
        finally:
            if collecting:
                gc.enable()
