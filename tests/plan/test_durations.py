import pytest

from planrun.plan.durations import parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("1H 30m", 5400), ("1.5h", 5400), ("500ms", 0.5), (" 7 ", 7)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-1s", "m", "1h30", "nan", "1e3", "9" * 400])
def test_bad_durations(text):
    assert parse_duration(text) is None
