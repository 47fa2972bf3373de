"""With no settings for checks or setup, in projects whose own tooling fights a worktree."""

import hashlib
import json

import pytest

from tests.support.project import tasks

pytestmark = pytest.mark.timeout(900)


def fingerprint(project, folder):
    """Of the user's installed packages and of the repository's config."""
    digest = hashlib.sha256(project.read(".git/config").encode())
    for path in sorted((project.root / folder).rglob("*")):
        if path.is_file():
            digest.update(str(path).encode() + path.read_bytes())
    return digest.hexdigest()


def assert_good_lands_and_bad_does_not(project, source, packages):
    project.warm = False  # As a user starts it, in the environment of their project.
    project.agent(f"""
        if [ "$PLANRUN_TASK" = 1 ]; then echo "" >> {source}
        else sed -i 's/a + b/a - b/' {source}; fi
    """)
    project.write({"PLAN.md": tasks("", "retries: 0").replace("Part 1", "Tidy the API module")})
    before = fingerprint(project, packages)

    project.run(None, "--task", "1")
    assert (project.states()[0], project.is_clean()) == ("done", True)
    said = project.run(code=1)

    assert project.ticks() == "x "
    assert "a + b" in project.read(source)
    assert fingerprint(project, packages) == before
    return said


@pytest.mark.extra
def test_python_with_an_editable_virtualenv(project):
    project.commit(
        {
            ".gitignore": ".venv\n*.egg-info\n",
            "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\n'
            '[project]\nname = "calc"\nversion = "1"\n',
            "src/calc/__init__.py": "def add(a, b):\n    return a + b\n",
            "tests/test_calc.py": "from calc import add\n"
            "def test_add():\n    assert add(2, 1) == 3\n",
        }
    )
    project.sh("python3", "-m", "venv", ".venv")
    project.sh(".venv/bin/pip", "install", "-q", "-e", ".", "pytest")
    project.env["VIRTUAL_ENV"] = str(project.root / ".venv")
    project.env["PATH"] = f"{project.root}/.venv/bin:{project.env['PATH']}"

    assert "assert 1 == 3" in assert_good_lands_and_bad_does_not(
        project, "src/calc/__init__.py", ".venv"
    )


@pytest.mark.extra
def test_node_with_husky_and_commitlint(project):
    package = {
        "name": "calc",
        "scripts": {"prepare": "husky", "test": "node --test"},
        "devDependencies": {
            "husky": "9.1.7",
            "@commitlint/cli": "19.8.1",
            "@commitlint/config-conventional": "19.8.1",
        },
    }
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(package),
            ".commitlintrc.json": '{"extends": ["@commitlint/config-conventional"]}',
            ".husky/commit-msg": 'npx --no -- commitlint --edit "$1"\necho x >> "$OUT/linted"\n',
            "calc.js": "exports.add = (a, b) => a + b;\n",
            "calc.test.js": 'require("node:test")("adds", () => '
            'require("node:assert").equal(require("./calc").add(2, 1), 3));\n',
        }
    )
    project.sh("npm", "install", "--no-audit", "--no-fund")
    project.git("add", "-A")
    project.git("commit", "-qm", "chore: set up")

    assert "`npm test` failed" in assert_good_lands_and_bad_does_not(
        project, "calc.js", "node_modules"
    )
    assert project.subjects()[-1] == "feat: tidy the API module"
    assert len(project.lines_in("linted")) == 3
    project.sh("npx", "--no", "--", "commitlint", "--from", "HEAD~2")
