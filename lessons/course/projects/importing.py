"""What every brief says of importing `main.py`."""

from lessons.lab.api import expect


def expect_no_request_on_import(talk):
    expect(
        not talk.program.model_calls,
        "Your program asked the model for a reply as `main.py` was imported, before any call.",
        hint="Each start of the client's server would pay for that. Put your own call under "
        '`if __name__ == "__main__":`.',
    )
