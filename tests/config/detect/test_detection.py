import pytest
from planrun.config.detect.checks import detect_checks
from planrun.config.detect.lane_setup import detect_setup, files_to_copy

JEST = '{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}'


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    return root


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"tests/unit/test_a.py": ""}, ["pytest -q"]),
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, ["pytest -q"]),
        ({"pyproject.toml": "not toml ["}, []),
        ({"package.json": JEST}, ["npm test"]),
        ({"package.json": JEST, "pnpm-lock.yaml": ""}, ["pnpm test"]),
        ({"package.json": JEST, "yarn.lock": ""}, ["yarn test"]),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}'}, []),
        ({"Cargo.toml": "", "go.mod": "", "Makefile": "test:"}, ["cargo test", "go test ./..."]),
        ({"Makefile": "check: all\n\ttrue"}, ["make check"]),
        ({"Makefile": "test := 1"}, []),
    ],
)
def test_checks(tmp_path, files, checks):
    assert list(detect_checks(lay_out(tmp_path, files))) == checks


PIP = ".venv/bin/python -m pip install -q"
PACKAGE = '[build-system]\n[project.optional-dependencies]\ntest = ["x"]\ndocs = ["y"]'


@pytest.mark.parametrize(
    ("files", "last_command"),
    [
        ({"pyproject.toml": PACKAGE, "test_a.py": ""}, f"{PIP} -e '.[test]' pytest"),
        ({"requirements.txt": ""}, f"{PIP} -r requirements.txt"),
        ({"test_a.py": ""}, f"{PIP} pytest"),
        ({"test_a.py": "", "bin/pytest": ""}, None),
        ({"pyproject.toml": PACKAGE, "uv.lock": "", "bin/uv": ""}, "uv sync --frozen --extra test"),
        (
            {"poetry.lock": "", "bin/poetry": ""},
            "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction",
        ),
        ({"package.json": JEST, "package-lock.json": ""}, "npm ci"),
        ({"package.json": JEST}, "npm install --no-package-lock"),
        ({"package.json": JEST, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile"),
        ({"package.json": JEST, "yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable"),
        ({"package.json": "{}"}, None),
    ],
)
def test_setup(tmp_path, files, last_command):
    commands = detect_setup(lay_out(tmp_path, files), tmp_path, str(tmp_path / "bin"), ["pytest"])

    assert (commands[-1] if commands else None) == last_command


@pytest.mark.parametrize("pattern", [".*", "**.env", "./", "**/.env", ".env/"])
def test_any_pattern_can_be_copied_and_none_brings_the_git_folder(tmp_path, pattern):
    lay_out(tmp_path, {".env": "", ".git/.env": ""})

    assert list(files_to_copy(tmp_path, [pattern])) == [tmp_path / ".env"]
