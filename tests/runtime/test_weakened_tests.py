import pytest

from planrun.repo.trees import Blob, FileChange
from planrun.runtime.candidate.weakened_tests import suspicions

TWO = "def test_a(): ...\ndef test_b(): ...\n"
PACKAGE = '{"version": "1", "scripts": {"test": "npm run unit", "unit": "node run.js", "x": "y"}}'


def suspected(check, path, before, after, files=()):
    def blob(text):
        return None if text is None else Blob("100644", text)

    change = FileChange(path, blob(before), blob(after))
    return suspicions([change], files, [check], lambda b: b.id if b else "", lambda _: PACKAGE)


@pytest.mark.parametrize(
    "change",
    [
        ("pytest", "tests/test_a.py", TWO, None),
        ("pytest", "tests/test_a.py", TWO, "def test_a(): ...\n"),
        ("pytest", "tests/test_new.py", None, "pytestmark = pytest.mark.skip()"),
        ("npm test", "a.test.ts", "it('a', f)", "it.only('a', f)"),
        ("go test ./...", "a_test.go", "func TestA() {}", "func TestA() { t.Skip() }"),
        ("cargo test", "src/lib.rs", "#[test]\nfn a() {}", "#[test]\n#[ignore]\nfn a() {}"),
        ("CI=1 ./ci/check --all", "ci/check", "a", "b"),
        ("cd web && bash -e check.sh", "web/check.sh", "a", None),
        ("make test", "Makefile", "a", "b"),
        ("uv run pytest", "pytest.ini", None, "[pytest]"),
        ("python -m pytest", "pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k a'"),
        ("pytest", "conftest.py", None, "collect_ignore = ['tests']"),
        ("npm test", "package.json", PACKAGE, PACKAGE.replace("node run.js", "true")),
        ("npm test", "run.js", "a", "b"),
    ],
)
def test_a_change_that_could_weaken_a_check_is_suspected_unless_owned(change):
    [reason] = suspected(*change)

    assert change[1] in reason
    assert suspected(*change, files=[change[1]]) == []


@pytest.mark.parametrize(
    "change",
    [
        ("pytest tests/test_a.py", "tests/test_a.py", TWO, TWO + "def test_c(): ...\n"),
        ("grep -q done notes.txt", "notes.txt", "a", "done"),
        ("sh lint.sh src/app.sh", "src/app.sh", "a", "b"),
        ("sh new-check.sh", "new-check.sh", None, "true"),
        ("node --test a.test.js", "a.test.js", "test('a')", "test('a')\ntest('b')"),
        ("pytest", "pyproject.toml", "", "[project]\ndependencies = ['x']"),
        ("pytest", "tests/conftest.py", None, "@pytest.fixture\ndef thing(): ..."),
        ("pytest", "Makefile", "a", "b"),
        ("pytest", "src/model.py", "", "model.fit(x); skip = it.skip"),
        ("npm test", "package.json", PACKAGE, PACKAGE.replace('"1"', '"2"').replace('"y"', '"z"')),
    ],
)
def test_ordinary_work_is_not(change):
    assert suspected(*change) == []
