import gc
import pkgutil
import re
from importlib import import_module

from planrun import plan
from planrun.plan.late_regex import LateRegex, late_regex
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


def test_every_late_one_compiles():
    for module in pkgutil.walk_packages(plan.__path__, "planrun.plan."):
        import_module(module.name)
    late = [each for each in gc.get_objects() if type(each) is LateRegex]
    assert late and all(each.compiled.pattern == each.pattern for each in late)


def test_a_late_one_has_its_flags_and_methods():
    late = late_regex("(?P<word>a+)", re.IGNORECASE)
    assert (late.sub("-", "bAab"), late.match("Ab")["word"], late.groups) == ("b-b", "A", 1)
