"""The warm server's main module."""

from lessons.lab import api  # noqa: F401 - imported now, because the sandbox hides our files
from lessons.lab.examiner import examine
from lessons.lab.warm_up import warm_up
from lessons.sandbox.server import serve

if __name__ == "__main__":
    serve(warm_up, examine)
