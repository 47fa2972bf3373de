"""Each kind of project with its real tool and no settings: a good change lands, a bad one not."""

import json
import os
from pathlib import Path

import pytest

from tests.support.calc import give_tools
from tests.support.project import tasks

pytestmark = pytest.mark.timeout(600)

FROM_NPM = Path(__file__).parent / "tools" / "node_modules" / ".bin"
ADD = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 1) == 3\n"
HATCH = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
CALC = '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.11"\n'
PYTHON = {"src/calc/__init__.py": ADD, "tests/test_calc.py": TEST}
GROUPS = '[dependency-groups]\nqa = ["pytest"]\nstyle = ["ruff"]\n[tool.ruff]\n'
POETRY = """\
[tool.poetry]
package-mode = false
[tool.poetry.dependencies]
python = "^3.11"
[tool.poetry.group.test]
optional = true
dependencies = { pytest = "^8" }
"""

JS = {
    "calc.js": "exports.add = (a, b) => a + b;\n",
    "calc.test.js": 'const { add } = require("./calc");\nconst isNumber = require("is-number");\n'
    'const { ok } = require("node:assert");\n'
    'require("node:test")("adds", () => ok(add(2, 1) === 3 && isNumber(3)));\n',
}
BUN_TEST = """\
import { expect, test } from "bun:test";
import isNumber from "is-number";
import { add } from "./calc";
test("adds", () => expect(isNumber(3) && add(2, 1)).toBe(3));
"""

SHORT_LIVED_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
JAVA = {
    "src/main/java/Calc.java": "class Calc { static int add(int a, int b) { return a + b; } }\n",
    "src/test/java/CalcTest.java": "public class CalcTest { @org.junit.Test public void adds() {"
    " org.junit.Assert.assertEquals(3, Calc.add(2, 1)); } }\n",
}
# Debian's own copies of JUnit and of Maven's plugins, so that no registry is needed.
PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
POM = """\
<project><modelVersion>4.0.0</modelVersion>
<groupId>t</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target><forkCount>0</forkCount></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies>
<build><plugins>{}</plugins></build></project>
""".format(
    "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{at}</version></plugin>"
        for name, at in PLUGINS.items()
    )
)
GRADLE = """\
plugins { id 'java' }
def jars = ['junit4', 'hamcrest'].collect { "/usr/share/java/${it}.jar" }
dependencies { testImplementation files(jars) }
"""


def within(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def package(test="node --test", **more):
    needs = {"is-number": "7.0.0", **more.pop("needs", {})}
    fields = {"name": "calc", "version": "1.0.0", "scripts": {"test": test}, "dependencies": needs}
    return json.dumps({**fields, **more})


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


KINDS = {
    "uv, with groups and a workspace": (
        "uv",
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n',
            **within("libs/calc", {**PYTHON, "pyproject.toml": HATCH + CALC + GROUPS}),
        },
        "uv lock",
        "cd libs/calc && pytest -q",
    ),
    "uv, with a neighbour installed as a copy": (
        "uv",
        {
            "lib/pyproject.toml": HATCH + CALC,
            "lib/src/calc/__init__.py": ADD,
            "app/tests/test_calc.py": TEST,
            "app/pyproject.toml": CALC.replace("calc", "app")
            + 'dependencies = ["calc"]\n[tool.uv.sources]\ncalc = { path = "../lib" }\n',
        },
        "cd app && uv lock",
        "cd app && pytest -q",
    ),
    "poetry": (
        "poetry",
        within("api", {"calc.py": ADD, "tests/test_calc.py": TEST, "pyproject.toml": POETRY}),
        "cd api && poetry lock",
        "cd api && PYTHONPATH=. pytest -q",
    ),
    "pip beside npm": (
        "",
        {
            **within("backend", {**PYTHON, "requirements-dev.txt": "pytest\n"}),
            "frontend/package.json": package("node -e 0"),
        },
        "",
        "cd backend && PYTHONPATH=src pytest -q",
    ),
    "tox": (
        "tox",
        {
            **PYTHON,
            "pyproject.toml": HATCH + CALC,
            "tox.ini": "[testenv]\npackage = wheel\npassenv = HOME\ndeps = pytest\n"
            "commands = pytest {posargs}\n",
        },
        "",
        "tox -e py",
    ),
    "just": (
        "just uv",
        {
            **PYTHON,
            "pyproject.toml": HATCH + CALC + GROUPS,
            "justfile": 'test *args="tests":\n    uv run --group qa pytest {{args}}\n',
        },
        "uv lock",
        "just test",
    ),
    "make": (
        "cc as ld",
        {
            "calc.h": "static int add(int a, int b) { return a + b; }\n",
            "adds.c": '#include "calc.h"\nint main(void) { return add(2, 1) != 3; }\n',
            "Makefile": "check: adds\n\t./adds\nadds: adds.c calc.h\n\tcc -o adds adds.c\n",
        },
        "",
        "make check",
    ),
    "npm, with jest set to watch": (
        "",
        {
            "calc.js": JS["calc.js"],
            "calc.test.js": 'test("adds", () => expect(require("./calc").add(2, 1)).toBe(3));\n',
            "package.json": package("jest --watchAll", needs={"jest": "30.5.2"}),
        },
        "npm install --package-lock-only",
        "jest",
    ),
    "pnpm, with a workspace": (
        "pnpm",
        {
            "package.json": "{}",
            "pnpm-workspace.yaml": "packages: [packages/*]\n",
            "packages/calc/package.json": package("", main="calc.js"),
            "packages/calc/calc.js": JS["calc.js"],
            "packages/app/package.json": package(name="app", needs={"calc": "workspace:*"}),
            "packages/app/calc.test.js": JS["calc.test.js"].replace("./calc", "calc"),
        },
        "pnpm install --lockfile-only",
        "cd packages/app && pnpm test",
    ),
    "yarn, with a neighbour installed as a copy": (
        "yarn",
        {
            "lib/package.json": package("", main="calc.js"),
            "lib/calc.js": JS["calc.js"],
            "app/package.json": package(name="app", needs={"calc": "file:../lib"}),
            "app/calc.test.js": JS["calc.test.js"].replace("./calc", "calc"),
        },
        "cd app && yarn install",
        "cd app && yarn test",
    ),
    "bun": (
        "bun",
        {"calc.js": JS["calc.js"], "calc.test.js": BUN_TEST, "package.json": package("bun test")},
        "bun install --lockfile-only",
        "bun run test",
    ),
    "cargo, with a root package": (
        "cargo rustc rustdoc cc as ld",
        {
            "Cargo.toml": crate("app", '[workspace]\nmembers = ["calc"]\n'),
            "src/lib.rs": "#[test]\nfn starts() {}\n",
            "calc/Cargo.toml": crate("calc"),
            "calc/src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n"
            "#[test]\nfn adds() { assert_eq!(add(2, 1), 3) }\n",
        },
        "cargo generate-lockfile --offline",
        "cargo test --workspace",
    ),
    "go": (
        "go",
        {
            "svc/go.mod": "module calc\n\ngo 1.21\n",
            "svc/calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
            "svc/calc_test.go": 'package calc\n\nimport "testing"\n\n'
            "func TestAdd(t *testing.T) { if Add(2, 1) != 3 { t.Fail() } }\n",
        },
        "",
        "cd svc && go test ./...",
    ),
    "maven": (
        "mvn java expr",
        {
            **JAVA,
            "pom.xml": POM,
            "mvnw": 'exec mvn -o -Dmaven.repo.local=/usr/share/maven-repo "$@"\n',
        },
        "",
        "sh ./mvnw -B test",
    ),
    "gradle": (
        "gradle java",
        {**JAVA, "build.gradle": GRADLE, "gradlew": '#!/bin/sh\nexec gradle --offline "$@"\n'},
        "chmod +x gradlew",
        "./gradlew --no-daemon test",
    ),
}


SLOWEST = ("uv, with a neighbour installed as a copy", "poetry", "tox", "gradle")
SLOWEST += ("npm, with jest set to watch", "pip beside npm")


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.extra] * (kind in SLOWEST)) for kind in KINDS]
)
def test_a_good_change_lands_and_a_breaking_one_does_not(project, go_cache, kind):
    programs, files, lock, check = KINDS[kind]
    give_tools(project, *(FROM_NPM / p if p in ("pnpm", "yarn") else p for p in programs.split()))
    (project.scratch / "tools/pytest").unlink()
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    # A JVM spends most of so short a build on optimising itself.
    project.env |= {"GOCACHE": str(go_cache), "JAVA_TOOL_OPTIONS": SHORT_LIVED_JVM}
    project.write({**files, ".gitignore": "node_modules\n"})
    project.sh("sh", "-c", lock)
    project.git("add", "-A")
    project.git("commit", "-qm", "Begin")
    began = project.git("rev-parse", "HEAD")
    [source] = [name for name, text in files.items() if "a + b" in text]
    project.agent(
        f"""
        if [ "$PLANRUN_TASK" = 1 ]; then sed -i 's/a + b/b + a/' {source}
        else sed -i 's/b + a/b - a/' {source}; fi
        """
    )

    project.run(tasks("", "retries: 0"), "--task", "1")
    said = project.run(code=1)

    assert f"The check `{check}` failed" in said and "leaves it out" not in said
    assert project.ticks() == "x " and "b + a" in project.read(source)
    assert set(project.git("diff", "--name-only", began).split()) == {"PLAN.md", source}


def test_a_package_that_the_manifest_has_lost_is_gone_from_the_lane(project):
    project.commit({**JS, "package.json": package(), ".gitignore": "node_modules\n"})

    said = project.run(tasks("shell: `npm pkg delete dependencies`"), code=1)

    assert "The check `npm test` failed" in said


def test_a_lock_file_that_is_out_of_date_is_named(project):
    project.write({"package.json": "{}"})
    project.sh("npm", "install", "--package-lock-only")
    project.commit(
        {"package.json": package(), "package-lock.json": project.read("package-lock.json")}
    )

    assert "does not fit the manifest. Run `npm install`" in project.run(
        tasks("shell: `true`"), code=3
    )
