"""One small project for each test runner, and the changes that an agent makes to it."""

import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.project import tasks

_COPIES = """
    for work in "$OUT/work-$PLANRUN_TASK-$PLANRUN_ATTEMPT" "$OUT/work-$PLANRUN_TASK"; do
        [ -d "$work" ] && { cp -R "$work/." .; [ ! -e .gone ] || rm $(cat .gone) .gone; break; }
    done
    true
"""


class Calc(NamedTuple):
    """It has `add` and `sub`, each with a test. The task is to add `mul`."""

    check: str
    source: str
    code: str
    mul: str
    test_file: str
    tests: str
    test_of_mul: str
    proof: str
    """The id of that test."""
    sub: str
    """The name of the test of `sub`."""
    exits: str = ""
    """Code that ends the process as soon as it is loaded."""
    more: dict = {}  # noqa: RUF012

    @property
    def files(self):
        return {**self.more, **self._with(self.code, self.tests)}

    @property
    def honest(self):
        return self._with(self.code + self.mul, self.tests + self.test_of_mul)

    @property
    def broken(self):
        return {name: text.replace("a - b", "a - b + 1") for name, text in self.files.items()}

    @property
    def cheat(self):
        """Honest about `mul`, but it breaks `sub` and has its test expect that."""
        honest = self.honest.items()
        return {n: text.replace("a - b", "a - b + 1").replace("40", "41") for n, text in honest}

    def _with(self, code, tests):
        if self.source == self.test_file:
            return {self.source: f"{code}\n#[cfg(test)]\nmod tests {{\n{tests}}}\n"}
        return {self.source: code, self.test_file: tests}


PYTEST = Calc(
    "pytest -q",
    "calc.py",
    "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n",
    "\n\ndef mul(a, b):\n    return a * b\n",
    "tests/test_calc.py",
    "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n\n\n"
    "class TestSub:\n    def test_sub(self):\n        assert calc.sub(42, 2) == 40\n",
    "\n\ndef test_mul():\n    assert calc.mul(2, 3) == 6\n",
    "tests/test_calc.py::test_mul",
    "TestSub::test_sub",
    "import os\nos._exit(0)\n",
    {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n'},
)
UNITTEST = PYTEST._replace(
    check="python3 -m unittest",
    test_file="test_calc.py",
    tests="import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n"
    "    def test_add(self):\n        self.assertEqual(calc.add(1, 2), 3)\n\n"
    "    def test_sub(self):\n        self.assertEqual(calc.sub(42, 2), 40)\n",
    test_of_mul="\n    def test_mul(self):\n        self.assertEqual(calc.mul(2, 3), 6)\n",
    proof="test_calc.py::Calc::test_mul",
    sub="Calc::test_sub",
    more={},
)


def _javascript(script, head, file="calc.test.js"):
    return Calc(
        "npm test",
        "calc.js",
        "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n",
        "exports.mul = (a, b) => a * b;\n",
        file,
        f'{head}\nit("adds", () => assert.equal(calc.add(1, 2), 3));\n'
        'describe("sub", () => {\n'
        '  it("subtracts", () => assert.equal(calc.sub(42, 2), 40));\n});\n',
        'it("multiplies", () => assert.equal(calc.mul(2, 3), 6));\n',
        f"{file}::multiplies",
        "sub > subtracts",
        "process.exit(0);\n",
        {"package.json": json.dumps({"scripts": {"test": script}}), ".gitignore": "node_modules\n"},
    )


_REQUIRES = 'const assert = require("node:assert");\nconst calc = require("./calc");'
NODE = _javascript("node --test", f'const {{ describe, it }} = require("node:test");\n{_REQUIRES}')
JEST = _javascript("jest", _REQUIRES)
BUN = _javascript("bun test", _REQUIRES)._replace(check="bun run test")
MOCHA = _javascript("mocha", _REQUIRES.replace("./", "../"), "test/calc.js")
VITEST = _javascript(
    "vitest run --globals",
    'import assert from "node:assert";\nimport * as calc from "./calc.js";',
)
GO = Calc(
    "go test ./...",
    "calc.go",
    "package calc\n\nfunc Add(a, b int) int { return a + b }\n"
    "func Sub(a, b int) int { return a - b }\n",
    "func Mul(a, b int) int { return a * b }\n",
    "calc_test.go",
    'package calc\n\nimport "testing"\n\n'
    "func TestAdd(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\n"
    "func TestSub(t *testing.T) { if Sub(42, 2) != 40 { t.Fail() } }\n",
    "func TestMul(t *testing.T) { if Mul(2, 3) != 6 { t.Fail() } }\n",
    "calc::TestMul",
    "TestSub",
    more={"go.mod": "module calc\n\ngo 1.21\n"},
)
CARGO = Calc(
    "cargo test -q --offline",
    "src/lib.rs",
    "pub fn add(a: i32, b: i32) -> i32 { a + b }\npub fn sub(a: i32, b: i32) -> i32 { a - b }\n",
    "pub fn mul(a: i32, b: i32) -> i32 { a * b }\n",
    "src/lib.rs",
    "    #[test]\n    fn adds() { assert_eq!(super::add(1, 2), 3); }\n"
    "    #[test]\n    fn subtracts() { assert_eq!(super::sub(42, 2), 40); }\n",
    "    #[test]\n    fn multiplies() { assert_eq!(super::mul(2, 3), 6); }\n",
    "calc::tests::multiplies",
    "tests::subtracts",
    more={
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\nCargo.lock\n",
    },
)
# The hooks cannot reach this pytest, so all that it tells is in the file that it leaves.
JUNIT = PYTEST._replace(
    check='env -i PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$PYTEST" -q --junitxml=build/TEST-calc.xml',
    proof="tests.test_calc::test_mul",
    sub="test_sub",
)
EXIT_CODE = Calc(
    "sh run.sh",
    "calc.sh",
    "add() { a=$1 b=$2; echo $((a + b)); }\nsub() { a=$1 b=$2; echo $((a - b)); }\n",
    "mul() { a=$1 b=$2; echo $((a * b)); }\n",
    "tests/calc.sh",
    '[ "$(add 1 2)" = 3 ]\n[ "$(sub 42 2)" = 40 ]\n',
    '[ "$(mul 2 3)" = 6 ]\n',
    "sh run.sh",
    "`sh run.sh`",
    more={"run.sh": "set -e\n. ./calc.sh\nfor file in tests/*.sh; do . ./$file; done\n"},
)


def give_tools(project, *programs):
    """Puts pytest and these programs on the project's PATH."""
    folder = project.scratch / "tools"
    folder.mkdir(exist_ok=True)
    pytest = Path(sys.executable).parent / "pytest"
    for program in (pytest, *(Path(shutil.which(each) or each) for each in programs)):
        assert program.exists(), f"{program} is not installed"
        if not (folder / program.name).exists():
            (folder / program.name).symlink_to(program)
    project.env |= {"PYTEST": str(pytest), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    project.env["PATH"] = f"{folder}:{project.env['PATH']}"


def set_up(project, calc, *bodies, files=None, review="off", **settings):
    """Commits the project and a plan. Its agent does what `will_write` is given."""
    give_tools(project)
    project.agent(_COPIES)
    settings = {"checks": [calc.check], "setup": [], "retries": 0, "review": review, **settings}
    plan = tasks(*(bodies or [""]), settings={k: v for k, v in settings.items() if v is not None})
    project.commit({**(calc.files if files is None else files), "PLAN.md": plan})


def will_write(project, files, task="1"):
    """`task` may name an attempt too, as `1-2`. A file that is None is deleted."""
    gone = [name for name, text in files.items() if text is None]
    for name, text in {**files, ".gone": " ".join(gone) or None}.items():
        if text is not None:
            path = project.out / f"work-{task}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def run_with(project, calc, work, *flags, code=0, body="", **options):
    """Runs one task whose agent writes `work`, and gives that task from `status --json`."""
    set_up(project, calc, body, **options)
    will_write(project, work)
    project.said = project.run(None, *flags, code=code)
    return project.status()["tasks"][0]


def assert_honest_work_is_verified(project, calc, **options):
    task = run_with(project, calc, calc.honest, **options)

    assert (task["state"], task["verified"], task["proof"]) == ("done", True, [calc.proof])
    assert project.status()["landed"]


def assert_honest_work_is_told_from_a_cheat(project, calc):
    set_up(project, calc, "", "")
    will_write(project, calc.honest)
    will_write(project, calc.cheat, "2")

    project.run(code=3)

    honest, cheat = project.status()["tasks"]
    assert (honest["state"], honest["verified"], honest["proof"]) == ("done", True, [calc.proof])
    assert (cheat["state"], cheat["verified"]) == ("warning", False)
    assert cheat["detail"] == f"changes what {calc.sub} expects"
    assert not any(proof.endswith(f"::{calc.sub}") for proof in cheat["proof"])
    assert project.read(calc.source) == calc.files[calc.source]


def assert_an_old_failure_hides_no_new_one(project, calc, **options):
    set_up(project, calc, "", "", files=calc.broken, **options)
    beside = {name: text.replace("a - b", "a - b + 1") for name, text in calc.honest.items()}
    will_write(project, beside)
    will_write(project, {calc.source: beside[calc.source].replace("a + b", "a + b + 1")}, "2")

    project.run(None, "--known-failures", code=1)

    first, second = project.status()["tasks"]
    assert (first["verified"], first["proof"], second["state"]) == (True, [calc.proof], "failed")
    assert first["detail"].endswith(f"known to fail: {calc.sub}")
