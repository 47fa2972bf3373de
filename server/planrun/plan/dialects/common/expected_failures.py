"""Finds the checkbox tasks that write tests which are meant to fail."""

import re
from collections.abc import Sequence

from planrun.plan.attributes.syntax import is_task_prose
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading, LineKind

_TESTS = late_regex(r"\btests?\b|テスト|测试|тест", re.IGNORECASE)
_SAYS_FIRST = late_regex(
    r"(?i:\btests?[ -]first\b|\bfailing tests\b|\bmust fail\b|テストファースト|测试先行)"
    r"|(?<![A-Za-z])(?:TDD|RED)(?![A-Za-z])"
)
_MAKES_PASS = late_regex(r"\bimplementation\b|\bimplement\b|\bgreen\b|\bafter\b|実装|实现", re.I)
_BEFORE_THE_CODE = late_regex(r"\bbefore (?:any )?implement\w*+|実装前", re.IGNORECASE)
_MUST_FAIL = late_regex(
    r"\b(?:tests?|they|these)\b[^.]{0,40}?\b(?:must|should|to|and) fail\b(?! (?:with|when|if|for))"
    r"|\b(?:verify|ensure|confirm) (?:that )?(?:the |these )?(?:tests?|they|it) fails?\b"
    r"(?! (?:with|when|if|for))|テストが失敗することを確認",
    re.IGNORECASE,
)
_WRITES_FAILING = late_regex(
    r"\b(?:write|add|create)\b[^.:;]{0,20}?\b(?:failing|red)\b[^.:;]{0,60}?\btests?\b"
    r"|^(?:write|add|create)\b[^.:;]{0,40}?\btests?\b.{0,200}\((?:TDD|red)\)",
    re.IGNORECASE,
)
_ALSO_IMPLEMENTS = late_regex(r"\b(?:then|and) (?:implement|fix|make (?:it|them) pass)\b", re.I)
_TESTS_FOR = late_regex(r"\W*+tests for\b", re.IGNORECASE)


def mark_test_first(document: Document, tasks: Sequence[TaskOutline]) -> None:
    must_fail_lines = {
        at
        for at, line in enumerate(document.lines)
        if ("fail" in line.lower() or "失敗" in line) and _MUST_FAIL.search(line)
        if is_task_prose(document, at)
    }
    starts = {task.line for task in tasks}
    sections = {
        heading.line
        for heading in document.headings
        if _heads_failing_tests(document, heading, must_fail_lines, starts)
    }
    for task in tasks:
        # The nearest heading that speaks of failing tests, or of making them pass, decides.
        around = document.headings_around(task.line) if sections else ()
        nearest = next((h.line for h in around if h.line in sections or _makes_pass(h)), None)
        task.test_first = nearest in sections or _says_so(task, must_fail_lines)


def _makes_pass(heading: Heading) -> bool:
    return bool(_MAKES_PASS.search(_BEFORE_THE_CODE.sub("", heading.text[:200])))


def _heads_failing_tests(
    document: Document, heading: Heading, must_fail_lines: set[int], task_starts: set[int]
) -> bool:
    title = heading.text[:200]
    # `Parser (TDD)` holds the code as well as its tests; `Tests (TDD)` and `RED` do not.
    if not (_TESTS.search(title) or "RED" in title) or _makes_pass(heading):
        return False
    # The rule that tests must fail first is often stated once, far from the tests of each story.
    if _SAYS_FIRST.search(title) or (must_fail_lines and _TESTS_FOR.match(title)):
        return True
    for line in range(heading.end_line + 1, heading.section_end + 1):
        if line in task_starts or document.kinds[line] is LineKind.HEADING:
            break
        if line in must_fail_lines:
            return True
    return False


def _says_so(task: TaskOutline, must_fail_lines: set[int]) -> bool:
    title = task.title[:400]
    if not _TESTS.search(title) or _ALSO_IMPLEMENTS.search(title):
        return False
    lines = range(task.line, task.end_line + 1)
    return bool(_WRITES_FAILING.search(title)) or not must_fail_lines.isdisjoint(lines)
