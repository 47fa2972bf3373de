import pytest

from planrun.config.offers.find import offered_checks
from planrun.config.offers.scripts import checks_in

WORKFLOW = """
on: push
defaults: {run: {working-directory: api}}
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: |
          pip install -e .
          pytest \\
            -q  # all of them
          if [ -n "$SLOW" ]; then
            pytest slow
          fi
      - run: npm ci && npm run lint
        working-directory: web
      - run: mypy
        working-directory: ${{ matrix.folder }}
      - run: tox
        shell: pwsh
"""
GITLAB = """
.lint: &lint [cargo clippy]
test:
  script: [!reference [.setup, script], *lint, cd api, go vet ./...]
"""
RULES = """
Tests use `pytest`. Never run `make test-e2e`. Before a commit, run `make check`.

```bash
cd web && pnpm typecheck
$ ruff check .
```
```python
mypy .
```
"""


def test_offers_come_with_their_folder_and_their_file(tmp_path):
    files = {".github/workflows/ci.yaml": WORKFLOW, ".github/workflows/broken.yml": "a: ["}
    files |= {".gitlab-ci.yml": GITLAB, "AGENTS.md": RULES, "CLAUDE.md": "`make check`"}
    for name, text in (files | {"web/CLAUDE.md": "`bun test`", "api/a": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert offered_checks(tmp_path) == [
        ("make check", "AGENTS.md"),
        ("cd web && pnpm typecheck", "AGENTS.md"),
        ("ruff check .", "AGENTS.md"),
        ("cd web && bun test", "web/CLAUDE.md"),
        ("cd api && pytest -q", ".github/workflows/ci.yaml"),
        ("cd web && npm run lint", ".github/workflows/ci.yaml"),
        ("cargo clippy", ".gitlab-ci.yml"),
        ("cd api && go vet ./...", ".gitlab-ci.yml"),
    ]


@pytest.mark.parametrize(
    "command",
    [
        *("uv run --group dev pytest", "CI=1 npx tsc --noEmit", "cargo fmt --all -- --check"),
        *("cargo test --release", "./mvnw -B verify", "scripts/test", "python -m mypy src"),
    ],
)
def test_a_check_is_offered(command):
    assert list(checks_in(command)) == [(".", command)]


@pytest.mark.parametrize(
    "command",
    [
        *("pip install pytest", "npm install-test", "make test deploy", "cargo publish"),
        *("ruff format .", "ruff check --fix", "npm run lint:fix", "prettier --write .", "jest -u"),
        *("tox -e ${{ matrix.env }}", "pytest <file>", "vitest --watch", "tox -e release"),
        *("pytest; rm -r a", "pytest 'open", "tests/test_a.py", "npm run build", "cat <<E\ntox\nE"),
    ],
)
def test_what_does_more_than_check_is_not(command):
    assert list(checks_in(command)) == []
