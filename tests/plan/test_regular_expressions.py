import re

from tests.support.machine import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)([*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Python before 3.11.5 keeps the part of a last repeat that matched. `(?>...)` is safe."""
    lines = (
        f"{path.name}: {line.strip()}"
        for path in (ROOT / "server").rglob("*.py")
        for line in path.read_text().splitlines()
    )
    assert list(filter(POSSESSIVE_GROUP.search, lines)) == []
