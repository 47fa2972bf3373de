"""Output is drawn as a terminal draws it, however it is cut into pieces."""

import pytest

from planrun.service.runs.growing_output import GrowingOutput
from planrun.workers.process.capped_log import CappedLog
from planrun.workers.process.terminal import Screen, drawn


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("one\r\ntwo\r\r\n", "one\ntwo\n"),
        ("10%\r55%\r100%\ndone", "100%\ndone"),
        ("10%\r", "10%"),
        ("downloading\rdone", "doneloading"),
        ("downloading\r\x1b[Kdone", "done"),
        ("downloading\x1b[2K\x1b[1Gdone", "done"),
        ("abcd\x1b[2D\x1b[1K", "   d"),
        ("wait |\b/\b-\b\b\b\b\b\b\b\bW", "Wait -"),
        ("\x1b[1;31mred\x1b[0m\r\x1b[?25lR\x1b]0;title\x07\x1b(B\x07", "Red"),
        ("a 1%\nb 1%\n\x1b[2Aa 9%\nb 9%\nend\n", "a 9%\nb 9%\nend\n"),
        ("kept\na\nb\n\x1b[2F\x1b[Jc", "kept\nc"),
        ("kept\n\x1b[2J\x1b[Hmore", "kept\nmore"),
        ("a\x1b[999999999999C\x1b[999Bb", f"a{' ' * 999}b"),
    ],
)
def test_drawing(output, shown):
    screen = Screen()
    for character in output:
        screen.feed(character)
    assert drawn(output) == "\n".join(screen.lines) == shown


def test_a_log_that_is_full_still_shows_its_newest_lines(tmp_path):
    log = CappedLog(str(tmp_path / "log"), 300_000)
    output = GrowingOutput(tmp_path / "log")
    for number in range(12):
        log.write(f"{'é' * 49}\n".encode() * 1000 + f"wait\rline {number}\n".encode())
        assert output.lines()[-1] == f"line {number}"
    assert any("leaves out some output" in line for line in output.lines())

    log.close()
    assert output.lines() == GrowingOutput(tmp_path / "log").lines()
    assert output.lines().count("line 11") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["log"]
