"""The time and the requests that a brief allows for one call of its entry point."""

from lessons.lab.api import expect


def call_within(talk, name, *arguments, most_seconds, most_requests):
    began, before = talk.seconds, len(talk.requests)
    returned = talk.call(name, *arguments)
    seconds, requests = talk.seconds - began, len(talk.requests) - before
    expect(
        seconds <= most_seconds,
        f"`{name}` took {seconds:.0f} s, and may take {most_seconds} s.",
        hint="The client needs a timeout. The SDKs try a request three times.",
    )
    expect(
        requests <= most_requests,
        f"The model answered {requests} requests for one call of `{name}`, and the most allowed is "
        f"{most_requests}.",
        hint="Cap the loop. If you send the model back to try again, those requests count too.",
    )
    return returned
