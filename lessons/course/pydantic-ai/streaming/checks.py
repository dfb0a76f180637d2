import re
from functools import cache

from model import reply
from track.checks import AGENT_RUN, expect_a_request, start_with, unguessable
from track.model import CITIES

from lessons.lab.api import check, expect, explain, fail, summary

FEWEST_PIECES = 4
STREAM = (".stream_text(", *AGENT_RUN)


def watch_printing(program):
    """Note each write, whether a reply was still arriving, and whether it was flushed by then."""
    import sys

    import httpx2

    responses, writes = [], []
    send, stdout = httpx2.AsyncClient.send, sys.stdout

    async def watched_send(client, *args, **kwargs):
        responses.append(await send(client, *args, **kwargs))
        return responses[-1]

    def is_arriving():
        return any(not response.is_closed for response in responses)

    class WatchedOutput:
        def write(self, text):
            if len(writes) < 2000:
                writes.append([str(text)[:100], is_arriving(), False])
            return stdout.write(text)

        def flush(self):
            for write in writes[-10:]:
                write[2] = write[2] or is_arriving()
            stdout.flush()

        def __getattr__(self, name):
            return getattr(stdout, name)

    httpx2.AsyncClient.send = watched_send
    sys.stdout, sys.watched_writes = WatchedOutput(), writes


def early_writes(program):
    import sys

    return [[text, flushed] for text, is_early, flushed in sys.watched_writes if is_early]


@cache
def watched(lab):
    """Another start, its model, and the pieces of the answer that it printed in mid-reply."""
    model = unguessable(lab, reply)
    message = f"Plan a day in {lab.random.choice(list(CITIES))}."
    program = start_with(lab, message, model=model, before=watch_printing)
    writes, pieces = program.probe(early_writes), []
    for write in writes if isinstance(writes, list) else []:
        match write:
            case [str(text), bool(is_flushed)] if text.strip() and text.strip() in program.answer:
                pieces.append((text, is_flushed))
    return program, model, pieces


@check
def asks_the_model(lab):
    """The program asks the model"""
    expect_a_request(lab)


@check
def prints_while_it_arrives(lab):
    """Pieces of the answer are printed while the reply is still arriving"""
    _, _, pieces = watched(lab)
    expect(
        len(pieces) >= FEWEST_PIECES,
        "Your program printed the answer all at once, or only after the whole reply had arrived. "
        "Expected it piece by piece, as it comes.",
        hint="Print inside a loop over the stream. If you do, see what the page says of "
        "`debounce_by`.",
        at=STREAM,
    )


@check
def prints_it_once(lab):
    """Together, the pieces read as the answer"""
    program, _, _ = watched(lab)
    opening = " ".join(program.answer.split()[:3])
    expect(
        program.output.count(opening) < FEWEST_PIECES,
        f"In another start, “{opening}” was printed again and again: each piece repeats all the "
        "text before it.",
        hint="The stream can give the text so far, or only what is new.",
        at=STREAM,
    )
    expect(
        program.answer in program.output,
        f"In another start, the answer was “{program.answer}” Your program did not print that in "
        "one piece of text. Something was added between the pieces, or left out.",
        hint="The pieces bring their own spaces. What does `print` add after each?",
        at=STREAM,
    )


@check
def flushes(lab):
    """Each piece is flushed"""
    _, _, pieces = watched(lab)
    expect(
        all(is_flushed for _, is_flushed in pieces[:-1]),
        "Your program printed pieces without flushing them. A terminal would hold them back until "
        "the line ends.",
        hint="Step 2 says how to send each one on at once.",
        at=STREAM,
    )


@check
def prints_the_size(lab):
    """The output tokens are printed when the answer has ended"""
    program, model, _ = watched(lab)
    tokens = model(program.requests[-1]).tokens
    printed = re.findall(r"Output tokens: *(\d+)", program.output)
    seen = f"`Output tokens: {printed[-1]}`" if printed else "no `Output tokens:` line"
    expect(
        str(tokens) in printed,
        f"In another start, the answer had {tokens} tokens, and your program printed {seen}.",
        hint="Step 3 reads the run's usage. The count is complete only after the last piece.",
        at=("Output tokens:", *STREAM),
    )


@summary
def how_it_arrived(lab):
    yield f"Model calls: {lab.program.model_calls}"
    if lab.program.model_calls:
        is_streamed = len(watched(lab)[2]) >= FEWEST_PIECES
        yield f"Printed while it arrived: {'yes' if is_streamed else 'no'}"


@explain
def mistakes_with_the_stream(lab, crash):
    if "does not support the context manager protocol" in crash.message:
        fail(
            "A plain `with` cannot open that. It may be the `async` form of a streamed run, or a "
            "run that is not streamed.",
            hint="Compare the method's name with the one in the page's example.",
        )
    if "Streamed" in crash.message and "has no attribute 'output'" in crash.message:
        fail(
            "A streamed run has no `output`, because the answer does not exist yet when it opens.",
            hint="The pieces take the place of the starter's `print`.",
        )
