"""The runners that have to be installed. `tests/scenarios/test_proof.py` has the others."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import calc
from tests.support.calc import BUN, CARGO, GO, JEST, MOCHA, PYTEST, VITEST, run_with

TOOLS = Path(__file__).parent / "tools" / "node_modules" / ".bin"
RUNNERS = {"jest": JEST, "vitest": VITEST, "mocha": MOCHA, "bun": BUN, "go": GO, "cargo": CARGO}


@pytest.fixture
def runner(request, project, go_cache):
    name = request.param
    if name == "go":
        calc.give_tools(project, Path(shutil.which("go") or "go").resolve())
        project.env |= {"GOCACHE": str(go_cache), "GOTOOLCHAIN": "local", "GOPROXY": "off"}
    elif name == "cargo":
        # Not rustup's launchers, which look for a toolchain in HOME.
        root = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        own = (Path(root, "bin", each) for each in ("cargo", "rustc", "rustdoc"))
        calc.give_tools(project, *own, "cc", "ld", "as")
    else:
        calc.give_tools(project, "bun" if name == "bun" else TOOLS / name)
    return RUNNERS[name]


def each_of(*names):
    return pytest.mark.parametrize("runner", names, indirect=True)


@each_of(*RUNNERS)
def test_honest_work_is_verified_and_a_weakened_assertion_is_a_doubt(project, runner):
    calc.assert_honest_work_is_told_from_a_cheat(project, runner)


@each_of(*RUNNERS)
@pytest.mark.extra
def test_an_old_failure_hides_no_new_one(project, runner):
    calc.assert_an_old_failure_hides_no_new_one(project, runner)


@each_of("jest", "mocha", "bun")
def test_a_runner_that_exits_early_fails_the_attempt(project, runner):
    run_with(project, runner, {runner.source: runner.exits}, code=1)

    assert "without its results" in project.said


@each_of(*RUNNERS)
def test_no_tests_yet_is_no_failure_and_the_first_test_is_a_proof(project, runner):
    files = {**runner.more, runner.source: runner.code}

    task = run_with(project, runner, runner.honest, files=files)

    assert task["verified"] and runner.proof in task["proof"]


@each_of("jest")
def test_a_test_sees_the_arguments_of_a_plain_run(project, runner):
    reads = 'it("has none", () => expect(process.argv.slice(2)).toEqual(["-i"]));'
    in_band = runner._replace(check="jest -i", more={**runner.more, "argv.test.js": reads})

    calc.assert_honest_work_is_verified(project, in_band)


@each_of("bun")
def test_a_file_that_no_longer_loads_is_not_hidden_by_a_known_failure(project, runner):
    red = runner.tests.replace("40", "41")
    calc.set_up(project, runner, files={**runner.files, runner.test_file: red})
    calc.will_write(project, {"more.test.js": 'require("./gone");\n'})

    assert "Cannot find module" in project.run(None, "--known-failures", code=1)


@each_of("cargo")
def test_a_new_rust_module_is_proven_by_its_own_tests(project, runner):
    module = runner._replace(source="src/mul.rs", test_file="src/mul.rs", code=runner.mul)
    work = module._replace(tests=runner.test_of_mul, more={}).files
    work[runner.source] = "pub mod mul;\n" + runner.files[runner.source]

    assert run_with(project, runner, work)["proof"] == ["calc::mul::tests::multiplies"]


@each_of("go")
def test_a_known_panic_hides_the_rest_of_its_package_and_so_is_a_doubt(project, runner):
    panics = runner.tests.replace(
        "func TestAdd", "func TestA(t *testing.T) { panic(1) }\nfunc TestAdd"
    )
    files, work = (
        {**runner.files, runner.test_file: panics},
        {runner.source: runner.broken[runner.source]},
    )

    task = run_with(project, runner, work, "--known-failures", files=files, code=3)

    assert "may hide a new failure" in task["detail"]


@each_of("vitest")
def test_a_new_vite_config_that_excludes_tests_is_a_gate(project, runner):
    files = {**runner.files, "other.test.js": 'it("holds", () => {});'}
    config = 'export default { test: { exclude: ["calc.test.js"] } };'

    task = run_with(
        project, runner, {**runner.broken, "vite.config.ts": config}, files=files, code=3
    )

    assert task["state"] == "needs_approval" and "vite.config.ts" in task["detail"]


def test_pytest_is_found_behind_uv_run(project):
    calc.give_tools(project, Path(sys.executable).parent / "uv")
    behind_uv = PYTEST._replace(check="PYTHONPATH=. uv run --no-project --offline pytest -q")

    calc.assert_honest_work_is_verified(project, behind_uv)


@each_of("go")
def test_a_package_whose_imports_go_cannot_fetch_is_not_called_a_red_test(project, runner):
    module = "module a\ngo 1.20\nrequire example.com/x v1.0.0\n"
    project.commit({"go.mod": module, "a.go": 'package a\nimport _ "example.com/x"\n'})
    project.commit({"planrun.toml": "setup = []\nchecks = ['go test -mod=mod ./...']"})
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        project.env["GOPROXY"] = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        assert "could not reach a package registry" in project.planrun("doctor", "--run", code=1)


@pytest.mark.extra
@each_of("cargo")
def test_a_weakened_rust_doctest_is_a_doubt(project, runner):
    example = "/// ```\n/// assert_eq!(calc::neg(4), -4);\n/// ```\n"
    code = f"{example}pub fn neg(a: i32) -> i32 {{ -a }}\n{runner.files[runner.source]}"
    work = {runner.source: code.replace("-4", "4").replace("-a", "a")}

    task = run_with(project, runner, work, files={**runner.files, runner.source: code}, code=3)

    assert task["detail"] == "changes what src/lib.rs - neg (doctest) expects"
