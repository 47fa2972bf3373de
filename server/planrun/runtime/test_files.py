"""Tells tests from code, by the names that projects commonly use."""

import re

_TEST_FILE = re.compile(
    r"(^|/)(tests?|test[_-]?data|__(tests|mocks|fixtures|snapshots)__)/"
    r"|^(e2e|fixtures|golden|snapshots|testing)/"
    r"|(^|/)(test[_-][^/]*|tests?\.\w+|conftest\.py|(jest|vitest)\.setup\.\w+|setupTests\.\w+)$"
    # In these languages, a "spec" is more likely a part of the product.
    r"|((^|/)spec/.*|[._-]specs?\.\w+)$(?<!\.py)(?<!\.go)(?<!\.rs)"
    r"|[._-](tests?|e2e)\.\w+$|Tests?\.(java|kt|cs|swift|php)$|\.(snap|snapshot|golden)$"
)
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|swift|php|sh|bats|c|cc|cpp|exs?)$")
_TEST_CASE = re.compile(
    r"(?m)^\s*(?:(?:async\s+)?def test\w*|func Test\w*|(?:it|test)(?:\.\w+)*\s*\(|it\s+['\"]"
    r"|#\[(?:\w+::)?test\b|@Test\b|@test\b)"
)


def is_test_file(path: str) -> bool:
    """Also true of tests' fixtures, snapshots and helpers."""
    return _TEST_FILE.search(path) is not None


def is_source(path: str) -> bool:
    return _SOURCE.search(path) is not None


def count_tests(text: str) -> int:
    return len(_TEST_CASE.findall(text))
