"""Notices changes that could make a check pass without the work being done."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from planrun.config.detect.check_files import governing_change
from planrun.engine.rules.file_ownership import owns
from planrun.repo.trees import SUBMODULE, Blob, FileChange

_TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](test|spec)s?\.\w+$|Tests?\.(java|kt|cs|swift|php)$"
)
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|swift|php|sh|bats|c|cc|cpp|exs?)$")
_TEST_CASE = re.compile(
    r"(?m)^\s*(?:(?:async\s+)?def test\w*|func Test\w*|(?:it|test)(?:\.\w+)*\s*\(|it\s+['\"]"
    r"|#\[(?:\w+::)?test\b|@Test\b|@test\b)"
)
_SKIP_MARKER = re.compile(
    r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\s*\("
    r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\s*\(|\bSkipTest\b"
    r"|\b(?:it|test|describe|suite|context)\.(?:skip|only|todo|skipIf|fails|failing)\b"
    r"|\b(?:xit|xtest|xdescribe|fdescribe)\s*\(|(?<![.\w])fit\s*\(\s*['\"`]"
    r"|\b(?:skip|only|todo)\s*:\s*true|\b[tb]\.(?:Skip|Skipf|SkipNow|skip)\s*\("
    r"|#\[ignore\b|@Disabled\b|@Ignore\b"
)


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def suspicions(
    changes: Sequence[FileChange],
    files: Sequence[str],
    checks: Sequence[str],
    read: Callable[[Blob | None], str],
    read_before: Callable[[str], str],
) -> list[str]:
    """A sentence for each change that may weaken a test, or one of the earlier `checks`."""
    found = []
    added = {new.after.id: new.path for new in changes if new.after and not new.before}
    lost: Counter[str] = Counter()
    governing = governing_change(checks, read_before)
    for change in changes:
        path = change.path
        if owns(files, path):
            continue
        if change.after and change.after.mode == SUBMODULE:
            found.append(
                f"It moves the submodule {path}, maybe to a commit that only its lane has."
            )
            continue
        holds_tests = bool(_SOURCE.search(path)) and (is_test_file(path) or path.endswith(".rs"))
        judge = governing(path)
        if not holds_tests and judge is None:
            continue
        before, after = read(change.before), read(change.after)
        if judge and judge(before, after):
            found.append(f"It changes {path}, which decides what a check does.")
        elif holds_tests and not change.after and is_test_file(path):
            new_name = added.get(change.before.id) if change.before else None
            if not (new_name and new_name.rpartition("/")[2] == path.rpartition("/")[2]):
                found.append(f"It deletes or renames the test file {path}.")
        elif holds_tests:
            lost[path] = len(_TEST_CASE.findall(before)) - len(_TEST_CASE.findall(after))
            if len(_SKIP_MARKER.findall(after)) > len(_SKIP_MARKER.findall(before)):
                found.append(f"It adds a skip or only marker to {path}.")
    found += [f"It removes tests from {path}." for path, count in lost.items() if count > 0]
    return found
