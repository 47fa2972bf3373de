"""What is detected in a few files. A `?` marks an optional command."""

import json

import pytest

from planrun.runtime.detection import detect_among


def package(scripts=None, *needs, **more):
    return json.dumps(
        {"scripts": scripts or {}, "devDependencies": dict.fromkeys(needs, "1"), **more}
    )


JEST = package({"test": "jest"}, "jest")
PROJECT = '[project]\nname = "calc"\n'
PACKAGE = f"[build-system]\n{PROJECT}"
TESTED = {"pyproject.toml": PACKAGE, "tests/test_a.py": ""}
PIP = ".venv/bin/python -m pip install -q"


@pytest.fixture
def found(tmp_path):
    def detect(files, programs="make"):
        root, folder = tmp_path / "repo", tmp_path / "bin"
        folder.mkdir()
        for name in programs.split():
            (folder / name).touch(0o755)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
            (root / name).chmod(0o755 if text.startswith("#!") else 0o644)
        return detect_among(files, root, root, str(folder))

    return detect


def marked(steps):
    return [f"?{step.command}" if step.optional else step.command for step in steps]


def within(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


PYTHON = [
    (
        {"requirements.txt": "", "pyrightconfig.json": '{"exclude": []}', "a.py": "", "b/c.py": ""},
        ["?pyright b *.py"],
    ),
    ({"tests/unit/test_a.py": ""}, ["pytest -q"]),
    ({"pyproject.toml": "[tool.pytest.ini_options]"}, ["pytest -q"]),
    ({"pyproject.toml": "not toml ["}, []),
    ({"pyproject.toml": PACKAGE, "src/calc/deep/tests/test_a.py": ""}, ["pytest -q"]),
    ({**TESTED, "examples/a/test_b.py": ""}, ["pytest -q --ignore=examples"]),
    ({**TESTED, "tests/e2e/test_b.py": ""}, ["pytest -q --ignore=tests/e2e"]),
    (
        {**TESTED, "pytest.ini": "[pytest]\nmarkers =\n  slow: x\n  e2e: x\n  live: x"},
        ["pytest -q -m 'not e2e and not live'"],
    ),
    (
        {"requirements.txt": "", "app.py": "", "tests/test_a.py": "import app"},
        ["PYTHONPATH=. pytest -q"],
    ),
    (
        {"requirements.txt": "django", "manage.py": "django", "shop/tests.py": ""},
        ["python manage.py test"],
    ),
    (
        {
            "requirements.txt": "pytest",
            "src/manage.py": "django",
            "src/vendor/tests.py": "",
            "src/vendor/__init__.py": "",
        },
        ["cd src && python manage.py test"],
    ),
    ({**TESTED, "samples/__init__.py": "", "samples/test_b.py": ""}, ["pytest -q"]),
    (
        {**TESTED, "pyproject.toml": f"{PACKAGE}[tool.ruff]\n[tool.mypy]", "src/calc.py": ""},
        ["pytest -q", "?ruff check --no-fix", "?mypy src"],
    ),
]
NODE = [
    (
        {"package.json": package({"test": "npm run lint && npm run u", "lint": "xo", "u": "ava"})},
        ["npm run u", "?npm run lint"],
    ),
    (
        {"package.json": package({"test": "pnpm run /^t:/", "t:a": "jest", "t:b": "eslint ."})},
        ["pnpm run t:a", "?pnpm run t:b"],
    ),
    (
        {"package.json": package({"test": "run-s build unit", "build": "tsc", "unit": "jest"})},
        ["npm test"],
    ),
    (
        {
            "package.json": package({"test": "node test/a", "build": "tsc"}, main="dist/a.js"),
            "test/a/package.json": '{"dependencies": {"x": "file:../.."}}',
        },
        ["npm run build && npm test"],
    ),
    ({"package.json": JEST}, ["npm test"]),
    ({"package.json": JEST, "pnpm-lock.yaml": ""}, ["pnpm test"]),
    ({"package.json": JEST, "yarn.lock": ""}, ["yarn test"]),
    ({"package.json": JEST, "bun.lock": ""}, ["bun run test"]),
    ({"package.json": "{}", "bun.lock": "", "a.test.ts": ""}, ["bun test"]),
    (
        {"package.json": package({"test": "bun test"}), "bun.lock": "", "pnpm-lock.yaml": ""},
        ["bun run test"],
    ),
    ({"package.json": package({"test": 'echo "Error: no test specified"'})}, []),
    ({"package.json": package({}, "vitest"), "src/a.test.ts": ""}, ["vitest run"]),
    ({"package.json": package({"test": "node --test --watch"})}, ["node --test"]),
    ({"package.json": package({"test": "ng test"})}, ["ng test --watch=false"]),
    ({"package.json": package({"test": "jest --watch", "test:ci": "jest"})}, ["npm run test:ci"]),
    (
        {"package.json": package({"test": "playwright test", "test:unit": "vitest"})},
        ["npm run test:unit"],
    ),
    (
        {
            "package.json": package({"test": "jest", "lint": "eslint --fix ."}, "typescript"),
            "tsconfig.json": "{}",
        },
        ["npm test", "?tsc --noEmit"],
    ),
    (
        {"package.json": package({"test": "npm run lint && jest", "lint": "eslint ."})},
        ["npm test"],
    ),
    (
        {
            "package.json": package({"test": "node --test", "build": "tsc"}, main="dist/a.js"),
            "test/a.js": 'require("../dist/a")',
        },
        ["npm run build && npm test"],
    ),
]
OTHERS = [
    ({"Cargo.toml": "[package]"}, ["cargo test"]),
    (
        {"Cargo.toml": "[package]\n[workspace]", "a/Cargo.toml": "", "clippy.toml": ""},
        ["cargo test --workspace", "?cargo clippy --workspace --all-targets"],
    ),
    (
        {"go.mod": "", "b/go.mod": "", "b/b_test.go": ""},
        ["go test ./...", "cd b && go test ./...", "?go vet ./...", "?cd b && go vet ./..."],
    ),
    ({"pom.xml": "<module>a</module>", "a/pom.xml": "", "build.gradle": ""}, ["mvn -B test"]),
    ({"pom.xml": "", "mvnw": "#!/bin/sh"}, ["./mvnw -B test"]),
    (
        {"settings.gradle": "", "app/build.gradle": "", "gradlew": "not executable"},
        ["sh ./gradlew --no-daemon test"],
    ),
]
ENTRY_POINTS = [
    ({"Makefile": "test:\n\tdocker run tests"}, ["make test"]),
    ({"infra/Makefile": "test:\n\tterraform apply"}, []),
    (
        {"Makefile": "test:\n\tpytest", "tox.ini": "[testenv]\ncommands =\n ./prepare\n pytest"},
        ["make test"],
    ),
    ({"Makefile": "check: all\n\t./check"}, ["make check"]),
    ({"Makefile": "test := 1"}, []),
    ({**TESTED, "Makefile": "test:\n\tpython -m pytest -m 'not e2e'"}, ["make test"]),
    ({**TESTED, "Makefile": "test:\n\t./runtests.py"}, ["make test"]),
    ({**TESTED, "Makefile": "test:\n\t./smoke.py"}, ["make test", "pytest -q"]),
    ({**TESTED, "Makefile": "test:\n\t-pytest -x"}, ["pytest -x"]),
    ({**TESTED, "Makefile": "test:\n\tpytest -x | tee log"}, ["pytest -x"]),
    ({**TESTED, "Makefile": "test:\n\t@echo todo"}, ["pytest -q"]),
    ({**TESTED, "Makefile": "test:\n\tdocker compose run web pytest"}, ["pytest -q"]),
    ({**TESTED, "Makefile": "check:\n\t./are-tools-installed"}, ["pytest -q"]),
    ({**TESTED, "package.json": JEST, "Makefile": "test:\n\tpytest"}, ["make test", "npm test"]),
    (
        {
            **TESTED,
            "Makefile": "check: fmt lint test\nfmt:\n\truff format\n"
            "lint:\n\truff check\ntest:\n\tpytest",
        },
        ["make test", "?make lint"],
    ),
    ({**TESTED, "Makefile": "test:\n\tA=1 uv run --group x pytest -x"}, ["A=1 pytest -x"]),
    ({**TESTED, "Makefile": "test:\n\tvenv/bin/pytest -x"}, ["pytest -x"]),
    ({**TESTED, "justfile": 'test *args="-x":\n  pytest {{args}}'}, ["pytest -x"]),
    ({**TESTED, "tox.ini": "[testenv]\ncommands = pytest {posargs}"}, ["pytest -q"]),
    ({**TESTED, "tox.ini": "[testenv]\ncommands = python -m unittest"}, ["tox -e py"]),
    (
        {"Cargo.toml": "[package]\n[workspace]", "Makefile": "test:\n\tcargo test"},
        ["make test", "cargo test --workspace"],
    ),
]
SEVERAL = [
    (
        {
            "package.json": package({"test": "npm test --workspaces"}, workspaces=["packages/*"]),
            "packages/a/package.json": JEST,
            "packages/vendor/package.json": package({"test:unit": "jest"}),
        },
        ["npm test", "cd packages/vendor && npm run test:unit"],
    ),
    (
        {"package.json": package({"test": "vitest"}, workspaces=["a"]), "a/package.json": JEST},
        ["npm test", "cd a && npm test"],
    ),
    (
        {
            "package.json": package({"test": "npm test --workspace a"}, workspaces=["a"]),
            "a/package.json": JEST,
        },
        ["cd a && npm test"],
    ),
    (
        {"web/package.json": JEST, "api/requirements-dev.txt": "", "api/tests/test_a.py": ""},
        ["cd api && pytest -q", "cd web && npm test"],
    ),
    (
        {"web/package.json": JEST, "api/app.py": "", "api/tests/test_a.py": "import app"},
        ["PYTHONPATH=api pytest -q", "cd web && npm test"],
    ),
    ({"package.json": JEST, "scripts/tests/test_a.py": ""}, ["npm test", "?pytest -q"]),
    (
        {**within("back end", TESTED), "apps/web/package.json": JEST},
        ["cd apps/web && npm test", "cd 'back end' && pytest -q"],
    ),
    (
        {**TESTED, **within("tool", TESTED)},
        ["pytest -q --ignore=tool", "cd tool && pytest -q"],
    ),
    (
        {
            f"{folder}/package.json": JEST
            for folder in ("a", "examples/x", "a/test/fixtures/y", "vendor/z", "docs", ".github")
        },
        ["cd a && npm test"],
    ),
    ({"android/settings.gradle": ""}, ["cd android && gradle --no-daemon test"]),
    (
        {"Makefile": "test:\n\tcd web && npm test", "web/package.json": JEST},
        ["cd web && npm test"],
    ),
    (
        {"Makefile": "test:\n\tcd api && pytest -m 'not slow'", **within("api", TESTED)},
        ["make test"],
    ),
    (
        {"package.json": package(workspaces=["p/*"]), "p/a/package.json": JEST, "yarn.lock": ""},
        ["cd p/a && yarn test"],
    ),
    (
        {
            "package.json": package({"test": "pnpm -r test"}),
            "pnpm-workspace.yaml": "packages: [p/*]",
            "p/a/package.json": JEST,
        },
        ["pnpm test"],
    ),
    (
        {
            "package.json": package(workspaces=["p/*"]),
            "p/lib/package.json": package({"build": "tsc"}, name="lib", main="dist/index.js"),
            "p/app/package.json": package({"test": "jest"}, "lib"),
        },
        ["cd p/app && (cd ../lib && npm run build) && npm test"],
    ),
]


@pytest.mark.parametrize(("files", "checks"), [*PYTHON, *NODE, *OTHERS, *ENTRY_POINTS, *SEVERAL])
def test_checks(found, files, checks):
    assert marked(found(files).checks) == checks


@pytest.mark.parametrize(
    ("file", "text", "check"),
    [
        ("justfile", "test:\n  pytest", "just test"),
        ("tox.ini", "[testenv]\ncommands = pytest", "tox -e py"),
    ],
)
def test_an_entry_point_is_preferred_if_its_program_is_there(found, file, text, check):
    [step] = found({**TESTED, file: text}, "just tox").checks

    assert (step.command, step.source) == (check, file)


EXTRAS = f'{PACKAGE}[project.optional-dependencies]\ntest = ["x"]\ndocs = ["y"]'
GROUPS = f'{PACKAGE}[dependency-groups]\nqa = [{{include-group = "b"}}]\nb = ["pytest"]\nc = ["y"]'
POETRY = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\nx = "^0.3.1"\n'
TOX_DEPS = "[testenv]\ndeps = -r{toxinidir}/requirements.txt\ncommands = python -m unittest"
WORKSPACE = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["p/*"]', **within("p/a", TESTED)}


@pytest.mark.parametrize(
    ("files", "programs", "commands"),
    [
        ({**TESTED, "pyproject.toml": EXTRAS}, "", [f"{PIP} -e '.[test]' pytest"]),
        ({**TESTED, "pyproject.toml": GROUPS}, "", [f"{PIP} -e . pytest"]),
        ({"requirements.txt": ""}, "", [f"{PIP} -r requirements.txt"]),
        (
            {"requirements.txt": "", "tox.ini": TOX_DEPS},
            "tox",
            [f"{PIP} -r requirements.txt"],
        ),
        (
            {f"requirements/{name}.txt": "" for name in ("base", "test", "docs")},
            "",
            [f"{PIP} -r requirements/base.txt -r requirements/test.txt"],
        ),
        ({"test_a.py": ""}, "", [f"{PIP} pytest"]),
        ({"test_a.py": ""}, "pytest", []),
        ({"pyproject.toml": EXTRAS, "uv.lock": ""}, "uv", ["uv sync --frozen --extra test"]),
        (
            {**TESTED, "pyproject.toml": GROUPS, "uv.lock": ""},
            "uv",
            ["uv sync --frozen --group qa"],
        ),
        (
            {**TESTED, "uv.lock": "", "requirements-dev.txt": "freezegun"},
            "uv",
            ["uv sync --frozen", "uv pip install -r requirements-dev.txt pytest"],
        ),
        (WORKSPACE, "uv", ["uv sync --all-packages", "uv pip install pytest"]),
        (WORKSPACE, "", [f"{PIP} -e ./p/a pytest"]),
        (
            {"pyproject.toml": POETRY},
            "poetry",
            ['VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction --no-root'],
        ),
        ({"pyproject.toml": POETRY}, "", [f"{PIP} 'x>=0.3.1,<0.4'"]),
        (
            {
                "pyproject.toml": f"{PACKAGE}[tool.ruff]",
                ".pre-commit-config.yaml": "- repo: x/ruff-pre-commit\n  rev: v0.9.1\n",
            },
            "",
            [f"{PIP} -e .", f"?{PIP} ruff==0.9.1"],
        ),
        ({"package.json": JEST, "package-lock.json": ""}, "", ["npm ci"]),
        ({"package.json": JEST + ","}, "", ["npm install --no-package-lock"]),
        ({"pyproject.toml": "[project]\nname = "}, "", [f"{PIP} -e ."]),
        ({"package.json": JEST}, "", ["npm install --no-package-lock"]),
        ({"package.json": JEST, "pnpm-lock.yaml": ""}, "", ["pnpm install --frozen-lockfile"]),
        ({"package.json": JEST, "bun.lockb": "", "package-lock.json": ""}, "npm", ["npm ci"]),
        ({"package.json": JEST, "yarn.lock": "__metadata:"}, "", ["yarn install --immutable"]),
        (
            {"package.json": package(workspaces=["a"]), "a/package.json": JEST, "bun.lock": ""},
            "",
            ["bun install --frozen-lockfile"],
        ),
        ({"web/package.json": JEST, "web/package-lock.json": ""}, "", ["cd web && npm ci"]),
        ({"package.json": "{}", "scripts/requirements.txt": ""}, "", []),
    ],
)
def test_setup(found, files, programs, commands):
    steps = marked(found(files, programs).setup)

    assert [command for command in steps if "-m venv" not in command] == commands


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[",
        "[]",
        "null",
        '{"scripts": 1, "workspaces": 1}',
        "tool = 1\nproject = 2",
        "\0",
        "package = [1]",
        "x: 2025-13-45",
        pytest.param("[" * 9999, id="deep"),
    ],
)
def test_a_broken_manifest_hides_no_other_project(found, text):
    names = ("package.json", "pyproject.toml", "pnpm-workspace.yaml", "tox.ini", "setup.cfg")
    broken = dict.fromkeys((*names, "uv.lock", "Makefile", "justfile", "Pipfile"), text)

    assert "cd go && go test ./..." in found({**broken, "go/go.mod": "", "go/a_test.go": ""}).tests
