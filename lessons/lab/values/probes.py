"""A check's function, in the form in which it travels to a program's process."""

import base64
import marshal
import types
from collections.abc import Callable


def pack(function: Callable[..., object]) -> str:
    if function.__code__.co_freevars:
        raise TypeError(f"{function.__name__} uses variables from around it, so it cannot travel.")
    return base64.b64encode(marshal.dumps(function.__code__)).decode()


def unpack(packed: str) -> Callable[..., object]:
    return types.FunctionType(marshal.loads(base64.b64decode(packed)), {"__name__": "probe"})
