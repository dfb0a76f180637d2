"""Runs the tests of one folder, for `runner.py`."""

from lessons.lab.api import Response, RunTests


def answer(request, state):
    if (request.method, request.path) != ("POST", "/runs"):
        return None
    if state.get("is_down"):
        return Response({"error": "No machine is free to run the tests."}, status=503)
    match request.json:
        case {"folder": str(folder)}:
            return RunTests(folder)
    return Response({"error": "Send JSON with a `folder`, as text."}, status=400)
