"""The warm server's main module."""

from types import SimpleNamespace

from lessons.lab import api  # noqa: F401 - imported now, because the sandbox hides our files
from lessons.lab.examiner import examine
from lessons.lab.rehearsal import rehearse
from lessons.lab.warm_up import warm_up
from lessons.sandbox.server import serve

if __name__ == "__main__":
    serve(warm_up, SimpleNamespace(rehearse=rehearse, examine=examine))
