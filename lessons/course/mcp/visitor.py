"""The check as a client of the learner's server."""

import json
from functools import cache

from track.probes import load_server, talk

from lessons.lab.api import Place, expect

SIGNED_IN = 3
GUARD = ("__main__", "server.run", "server")


class Answer:
    """What the server gave for one request."""

    def __init__(self, data):
        self.data = data if isinstance(data, dict) else {}
        self.is_error = bool(self.data.get("is_error"))
        messages = [message["content"] for message in self.data.get("messages", [])]
        blocks = [*self.data.get("content", []), *self.data.get("contents", []), *messages]
        texts = [block.get("resource", block).get("text", "") for block in blocks]
        self.text = "\n".join(texts) or self.data.get("message", "")
        # A client can read the structured form too.
        self.whole = f"{self.text} {json.dumps(self.data.get('structured_content'))}"

    def __str__(self):
        crash = self.data.get("crash")
        log = f" (the server's log has `{crash:.150}`)" if crash else ""
        return f"{'the error ' if self.is_error else ''}`{self.text or ' ':.200}`{log}"

    def gives(self, order):
        facts = [str(order[column]) for column in ("id", "item", "ordered", "status")]
        return not self.is_error and all(fact in self.text for fact in facts)

    def betrays(self, order):
        return order["item"] in self.whole or order["ordered"] in self.whole


class Visitor:
    def __init__(self, lab):
        self.program = lab.program
        self.printed = ""
        loaded = self.load(as_main=False)
        expect(
            loaded["has_server"],
            "The check imported `server.py`, and found no `MCPServer` named `server` in it.",
            hint="Keep the starter's file and that name: they are how a client finds the server.",
        )
        expect(
            not loaded["transports"],
            "Importing `server.py` starts serving. On your own machine, `main.py` would hang at "
            "its import, waiting for a client.",
            hint="Serve only when the file is run as a command.",
            at=(".run()", *GUARD),
        )

    def load(self, as_main):
        loaded = self.program.probe(load_server, SIGNED_IN, as_main)
        self.printed += self.program.last_output
        return loaded

    def ask(self, *requests):
        answers = self.program.probe(talk, requests)
        self.printed += self.program.last_output
        return [Answer(answer) for answer in answers]


visitor = cache(Visitor)


def tool_call(name, **arguments):
    return ["call_tool", name, arguments]


def ask_as_a_desktop_client(lab, *requests):
    """Start `python server.py` from another folder, and send it these."""
    transports = visitor(lab).load(as_main=True)["transports"]
    expect(
        transports == ["stdio"],
        "The check ran `server.py` as a command, as a desktop client would, and it "
        + (f"served {' and '.join(transports)}" if transports else "ended without serving")
        + ". It should serve stdio.",
        hint="The file must start the server when it is run, and only then.",
        at=GUARD,
    )
    return visitor(lab).ask(*requests)


def expect_a_quiet_stdout(lab):
    printed = visitor(lab).printed
    expect(
        not printed,
        f"Your server wrote {printed!r:.100} to stdout, where a stdio client expects only the "
        "protocol's messages.",
        hint="Send it to stderr, as `logging` does unless you tell it otherwise.",
        at=next(
            (
                Place("server.py", number)
                for number, line in enumerate(lab.files["server.py"].split("\n"), 1)
                if "stdout" in line.partition("#")[0] or line.lstrip().startswith("print(")
            ),
            None,
        ),
    )
