import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_paw.agents.playback import play
from git_paw.text import printable

SMALL = "\x1b[8;5;20t"


@pytest.mark.parametrize(
    ("log", "lines"),
    [
        ("10%\r100%\r\ndone", ["100%", "done"]),
        ("a\x1b[3Cb\x1b[9Gc", ["a   b   c"]),
        ("spin\r\nner\x1b[2K\x1b[1A\x1b[2K\x1b[Ganswer", ["answer"]),
        ("old\x1b[H\x1b[2J\x1b[3Jnew", ["old", "new"]),
        ("word " * 9 + "end", ["word " * 9 + "end"]),
        ("日本\x1b[5Gx e\u0301", ["日本x e\u0301"]),
        ("".join(f"{n}\r\n" for n in range(12)), [str(n) for n in range(12)]),
    ],
)
def test_a_log_reads_as_the_terminal_showed_it(log, lines):
    assert play((SMALL + log).encode()) == lines


@pytest.mark.parametrize("between", ["\x1b[?25h", "\x1b[?2026l", "\x1b[H"])
def test_what_a_full_screen_program_scrolled_away_is_kept_and_its_spinner_is_not(between):
    log = SMALL + "\x1b[?1049h"
    for last in range(1, 10):
        for spinner in "/-":
            rows = [f"line {n}" for n in range(max(last - 3, 0), last)]
            rows = ["title", *rows, *[""] * (3 - len(rows)), f"{spinner} busy"]
            log += "".join(f"\x1b[{y};1H{row}\x1b[K" for y, row in enumerate(rows, 1)) + between
    assert play(log.encode()) == ["title", *(f"line {n}" for n in range(9)), "- busy"]


SEQUENCES = st.builds(
    "\x1b[{}{}{}".format,
    st.sampled_from(["", "?"]),
    st.sampled_from(["", "0", "1", "2", "25", "1049", "9" * 30, "3;2", "8;1;1", "8;9;4"]),
    st.sampled_from("ABCDEFGHJKLMPSTX@dhlmrt"),
)
PIECES = st.sampled_from(["\n", "\r", "\x1bM", "\x1b7", "\x1b8", "\x1b", "\x1bc"]) | st.text()


@given(st.lists(SEQUENCES | PIECES, max_size=40))
def test_any_log_plays_and_no_escape_sequence_gets_out(pieces):
    text = "\n".join(play("".join(pieces).encode()))
    assert printable(text) == text
