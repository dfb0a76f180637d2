"""Whatever parses a sandbox's messages takes any bytes without surprise."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.lab.examiner.output import Output
from lessons.lab.examiner.places import Places
from lessons.lab.values.program import Place, Program
from lessons.sandbox.frames import Decoder, FrameError, encode
from tests.support.strategies import json_values

frames = st.dictionaries(st.text(), json_values, max_size=4)


@given(st.lists(frames, max_size=4), st.integers(1, 50))
def test_frames_survive_however_the_bytes_are_split(sent, size):
    data, decoder, received = b"".join(map(encode, sent)), Decoder(), []
    for start in range(0, len(data), size):
        decoder.feed(data[start : start + size])
        received += iter(decoder.pop, None)
    assert received == sent


@given(st.binary(max_size=60) | st.text('{}[]":,\\ud8 0aeN', max_size=30).map(str.encode))
def test_any_body_is_a_frame_that_can_be_sent_on_or_a_frame_error(body):
    decoder = Decoder()
    decoder.feed(len(body).to_bytes(4) + body)
    with suppress(FrameError):
        assert encode(decoder.pop())[4:5] == b"{"


@pytest.mark.parametrize(
    "body",
    [b"[" * 100_000, b'{"a": NaN}', b'{"a": "\\ud800"}', b"[]", b'{"a": ' + b"9" * 9000 + b"}"],
)
def test_hostile_json_is_a_frame_error(body):
    decoder = Decoder()
    decoder.feed(len(body).to_bytes(4) + body)
    with pytest.raises(FrameError):
        decoder.pop()


def test_a_frame_over_the_cap_is_refused_from_its_header_alone():
    decoder = Decoder(max_bytes=10)
    decoder.feed((11).to_bytes(4))
    with pytest.raises(FrameError, match="over the limit"):
        decoder.pop()


@given(st.text(), st.integers(1, 10**6))
def test_a_stack_dump_gives_the_line_after_any_noise(noise, line):
    frames = f'  File "x.py", line 7 in f\n  File "main.py", line {line} in g'
    dump = f"{noise}Current thread 0x1:\n{frames}"
    assert Places(Program.of("")).in_stack_dump(dump, "/work") == Place("main.py", line)


@given(st.lists(st.binary(max_size=40).map(lambda data: data * 20), max_size=8))
def test_output_is_always_text_within_its_limit(chunks):
    output = Output(limit_kib=1)
    for chunk in [b"START", *chunks, b"END"]:
        output.add(chunk)
    text = output.text()
    assert (text[:5], text[-3:]) == ("START", "END")
    assert len(text.encode()) <= 1024
    assert "\0" not in text
