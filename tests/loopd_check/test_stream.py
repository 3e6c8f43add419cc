import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopd_check import Infer
from loopd_check.errors import Dropped, Refused
from loopd_check.stream import Call, Reply, read_reply
from tests.support.inference import calls, delta, event, says, timings

DONE = b"data: [DONE]\n\n"
# With the characters that str.splitlines would take for the end of a line.
texts = st.text(st.characters(codec="utf-8") | st.sampled_from("\u2028\x85\x0c\r\n:"), max_size=8)
pieces = st.lists(texts, max_size=4)


def chunked(draw, wire):
    cuts = sorted(draw(st.lists(st.integers(0, len(wire)), max_size=30)))
    return [wire[start:end] for start, end in itertools.pairwise([0, *cuts, len(wire)])]


def outcome(chunks):
    try:
        return read_reply(chunks)
    except Infer as error:
        return str(error)


@given(
    pieces, pieces, st.lists(pieces, max_size=3), st.sampled_from(["\n", "\r\n", "\r"]), st.data()
)
def test_any_chunking_gives_the_reply_that_was_sent(content, reasoning, arguments, newline, data):
    def part(index, **fields):
        return delta(tool_calls=[{"index": index, **fields}])

    chunks = [delta(reasoning_content=text) for text in reasoning]
    chunks += [delta(content=text) for text in content]
    chunks += [part(i, id=f"id{i}", function={"name": "f"}) for i in range(len(arguments))]
    # The calls' fragments are interleaved.
    for row in itertools.zip_longest(*arguments):
        chunks += [part(i, function={"arguments": text}) for i, text in enumerate(row)]
    chunks += [delta("stop"), {"choices": []} | timings(30, 12)]
    wire = b": ping\n\n".join([*map(event, chunks), DONE]).replace(b"\n", newline.encode())
    expected = Reply(
        content="".join(content),
        reasoning="".join(reasoning),
        calls=[Call([f"id{i}"], "f", "".join(texts)) for i, texts in enumerate(arguments)],
        finish="stop",
        prompt=30,
        cached=12,
        predicted=2,
    )
    assert read_reply(chunked(data.draw, wire)) == expected
    assert read_reply(bytes([byte]) for byte in wire) == expected


debris = st.sampled_from([b"data:", b"error:", b"\r", b"\n", b"{}", DONE, event(delta("stop"))])


@given(st.lists(debris | st.binary(max_size=4)).map(b"".join), st.data())
def test_any_bytes_end_in_the_same_verdict_under_any_chunking(wire, data):
    assert outcome(chunked(data.draw, wire)) == outcome([wire])


keys = st.sampled_from(
    ["choices", "delta", "content", "tool_calls", "function", "arguments", "usage", "error"]
)
documents = st.recursive(
    st.none() | st.integers() | texts, lambda inner: st.lists(inner) | st.dictionaries(keys, inner)
)


@given(documents)
def test_json_of_any_shape_is_read_or_refused(document):
    assert isinstance(outcome([event(document), DONE]), Reply | str)


def test_a_stream_cut_anywhere_before_its_counts_is_never_a_reply():
    wire = b"".join(map(event, [*says("Röd"), timings(30, 12)]))
    for length in range(len(wire) - 1):
        with pytest.raises(Dropped):
            read_reply([wire[:length]])
    assert read_reply([wire]).cached == 12


def test_an_event_may_span_lines_and_follow_a_bom():
    lines = json.dumps(delta("stop", content="Red"), indent=1).splitlines()
    wire = "\ufeff" + "".join(f"data:{line}\r\n" for line in lines) + "\r\n"
    assert read_reply(bytes([byte]) for byte in wire.encode() + DONE).content == "Red"


def test_a_name_that_is_repeated_is_one_name():
    again = [delta(tool_calls=[{"function": {"name": "f", "arguments": text}}]) for text in "{}"]
    assert read_reply([*map(event, calls(again)), DONE]).calls == [Call([], "f", "{}")]


@pytest.mark.parametrize("line", ['data: {"error": %s}', "error: %s"])
def test_an_error_inside_the_stream(line):
    error = line % '{"code": 400, "message": "too long"}'
    with pytest.raises(Refused, match="answered 400: 'too long'"):
        read_reply([event(delta(content="a")), f"{error}\n\n".encode(), DONE])


@pytest.mark.parametrize(("details", "cached"), [(None, None), ({"cached_tokens": 0}, 0)])
def test_an_absent_count_is_not_zero(details, cached):
    usage = {"prompt_tokens": 30, "prompt_tokens_details": details}
    assert read_reply([event({"usage": usage}), DONE]).cached == cached
