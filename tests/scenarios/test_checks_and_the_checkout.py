"""A check in a lane tests the commit, whatever leads from it to the user's checkout."""

import json
import sys
import sysconfig

import pytest

from tests.support import calc
from tests.support.calc import PYTEST
from tests.support.project import tasks

SEES_THE_WORK = "grep -q new api/value"
# As setuptools and `editables` write them: a table of names, and a finder that reads it.
FINDER = """\
import sys
from importlib.util import spec_from_file_location

class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in {names!r}:
            return spec_from_file_location(name, {folder!r} + "/" + name + ".py")

sys.meta_path.append(Finder)
"""


def run_checks(project, *checks, step="echo new > api/value", code=0, **options):
    """The checkout has `old` in api/value, so that only the lane can pass these checks."""
    project.commit({"api/value": "old\n"})
    body = "\n".join((f"shell: `{step}`", *(f"check: `{check}`" for check in checks)))
    return project.run(tasks(body, settings={"setup": [], "checks": []}), code=code, **options)


def make_venv(project, folder, files):
    """A virtualenv with these files in its site-packages, and pytest within reach."""
    project.sh(sys.executable, "-m", "venv", "--without-pip", folder)
    [packages] = folder.glob("lib/*/site-packages")
    for name, text in {**files, "pytest.pth": sysconfig.get_path("purelib")}.items():
        (packages / name).write_text(f"{text}\n")
    return folder / "bin" / "python"


def test_broken_work_fails_a_check_that_changes_to_the_checkout(project):
    check = f"cd {project.root} && {PYTEST.check}"

    task = calc.run_with(project, PYTEST._replace(check=check), PYTEST.broken, code=1)

    assert (task["state"], project.ticks()) == ("failed", " ")
    assert "assert 41 == 40" in project.said


def test_honest_work_is_proven_in_the_lane_and_its_check_is_recorded_as_written(project):
    check = f"cd ~/../project && pytest -q --rootdir={project.root}"

    calc.assert_honest_work_is_verified(project, PYTEST._replace(check=check))

    trailers = project.git("log", "--format=%(trailers:key=Planrun-Check,unfold)")
    assert check in trailers
    assert str(project.lanes()[0]) not in trailers + project.said


def test_verify_tests_head_and_not_what_is_uncommitted(project):
    run_checks(project, f"cd {project.root} && {SEES_THE_WORK}")
    project.commit({"api/value": "broken\n"})
    project.write({"api/value": "new\n"})

    project.planrun("verify", "PLAN.md", code=1)


def test_a_checks_variables_lead_to_the_lane_and_a_shell_steps_are_left_alone(project):
    project.commit({".gitignore": "key\n", "Makefile": f"test:\n\t{SEES_THE_WORK}\n"})
    project.write({"key": "made up"})
    root = project.root
    env = {"ROOT": str(root), "OPTIONS": f"-s -C {root}", "KEY": f"{root}/key"}

    run_checks(
        project,
        f"""sh -c 'cd "$ROOT" && {SEES_THE_WORK}'""",
        "make $OPTIONS",
        f'cmp=$(cat "$KEY" {root}/key); test "$cmp" = "made upmade up"',
        step=f'echo new > api/value; echo "$ROOT" {root} > "$OUT/step"',
        env=env,
    )

    assert project.lines_in("step") == [str(root)] * 2


@pytest.mark.parametrize(
    ("check", "culprit", "text"),
    [
        ("cd {root} && sh run.sh", "tools/env.sh", "cd {root}"),
        ("make test", "Makefile", "test:\n\tcd $(HOME)/../project && true"),
        ("make -C {root} test", "paths.mk", "export ROOT = {root}/api"),
        ("npm test", "package.json", '{{"scripts": {{"test": "cd {root}"}}}}'),
        ("pytest", "pytest.ini", "[pytest]\ntestpaths = {root}/api"),
    ],
    ids=["script", "recipe", "include", "package", "config"],
)
def test_a_file_that_names_the_checkout_is_refused_at_the_start(project, check, culprit, text):
    project.uninstall("bwrap")
    files = {"run.sh": ". tools/env.sh", "Makefile": "-include paths.mk\ntest:\n", "api/a": ""}
    project.commit({**files, culprit: text.format(root=project.root) + "\n"})
    settings = {"checks": [check.format(root=project.root)], "setup": []}

    said = project.run(tasks("shell: `touch a`", settings=settings), code=3)

    assert f"{culprit} names your checkout" in said
    assert "Use a relative path" in said
    assert project.ticks() == " "


def test_a_comment_another_target_or_an_ignored_file_is_no_cause_to_refuse(project):
    root = project.root
    makefile = f"# In {root}\ntest:\n\tcat {root}/key $(ROOT)/api/value\ndeploy:\n\tcd {root}\n"
    project.commit({".gitignore": "key\n", "Makefile": makefile})
    project.write({"key": "made up"})

    run_checks(project, "make test | grep -q 'made upnew'", env={"ROOT": str(root)})


def test_a_check_that_runs_in_the_checkout_is_left_alone(project):
    project.commit({"run.sh": f'cd {project.root}; echo "$PWD ${{PYTHONPATH##*:}}" > "$OUT/seen"'})
    plan = tasks("shell: `touch a`\ncheck: `sh run.sh`")

    project.run(plan, "--in-place", env={"PYTHONPATH": "mine"})

    assert project.lines_in("seen") == [str(project.root), "mine"]


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_is_imported_from_the_lane(project, kind):
    api = str(project.root / "api")
    finder = FINDER.format(names=("mod", "gone"), folder=api)
    files = {"api.pth": api}
    if kind == "finder":
        files = {"api.pth": "import __editable___api_finder", "__editable___api_finder.py": finder}
    inside = make_venv(project, project.root / "env", {**files, "installed.py": ""})
    outside = make_venv(project, project.scratch / "venv", {**files, "installed.py": ""})
    probe = (
        "import importlib.util, installed, mod\n"
        "assert mod.NEW and not importlib.util.find_spec('gone')\n"
    )
    test = (
        "import subprocess, sys\n"
        "def test_here():\n    import probe\n"
        "def test_in_subprocesses():\n"
        "    for env in (None, {}):\n"
        "        subprocess.run([sys.executable, 'probe.py'], env=env, check=True)\n"
    )
    project.commit(
        {
            ".gitignore": "env\n",
            "api/mod.py": "NEW = False\n",
            "api/gone.py": "",
            "probe.py": probe,
            "test_api.py": test,
            "site/sitecustomize.py": "import builtins\nbuiltins.customised = True\n",
            "Makefile": "test:\n\tPYTHONPATH=site python -c 'import probe; customised'\n",
        }
    )
    project.env["PATH"] = f"{outside.parent}:{project.env['PATH']}"

    run_checks(
        project,
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q",
        "make test",
        f"PYTHONPATH=site {outside} -c 'import probe; customised'",
        f"{inside} probe.py",
        f"{inside} -Ic 'import installed, mod; assert mod.NEW'",
        f"python -c 'import probe # {'longer than any file name ' * 12}'",
        step="echo NEW = True > api/mod.py; rm api/gone.py",
    )


def test_an_editable_install_is_imported_from_the_lane_when_a_check_runs_plainly(project):
    python = make_venv(project, project.scratch / "venv", {"api.pth": project.root / "api"})
    files = {"api/calc.py": PYTEST.code, "test_calc.py": calc.UNITTEST.tests}
    fussy = calc.UNITTEST._replace(check=f'{python} -m unittest && test -z "$NODE_OPTIONS"')
    broken = {"api/calc.py": PYTEST.broken["calc.py"]}

    task = calc.run_with(project, fussy, broken, files=files, code=1)

    assert task["state"] == "failed"
    assert "41 != 40" in project.said


def test_under_landlock_a_check_cannot_read_the_checkouts_code(project):
    project.use_sandbox("landlock")
    root = project.root
    python = make_venv(project, root / ".venv", {"api.pth": root / "api", "installed.py": ""})
    project.commit(
        {
            ".gitignore": ".venv\n__pycache__\ndist\n",
            "api/mod.py": "",
            "load.js": "require(process.argv[2]);",
            "source.js": f"require('{root}/v.js');",
            "built.js": f"require('{root}/dist/v.js');",
            "v.js": "",
        }
    )
    project.write({"dist/v.js": ""})
    project.sh(python, "-m", "compileall", "api")
    checks = [
        f"{python} -Ic 'import mod'",
        "node load.js ./source.js",
        "node load.js ./built.js",
        f"{python} -c 'import installed, mod'",
    ]

    said = project.run(tasks("shell: `touch a`", settings={"checks": checks}), code=3)

    assert said.count("fails before any work") == 3
    for file in ("api/mod.py", "v.js", "dist/v.js"):
        assert f"It tried to open {root}/{file}, which is in your checkout" in said
    assert "unconfined" not in said


def test_a_program_and_a_package_that_npm_linked_are_the_lanes(project):
    package = {"name": "@me/api", "version": "1.0.0", "bin": {"api": "cli.js"}}
    value = "require('fs').readFileSync(__dirname + '/value', 'utf8').trim()"
    project.write({"api/cli.js": "#!/usr/bin/env node\nconsole.log(require('.'));\n"})
    (project.root / "api/cli.js").chmod(0o755)
    project.git("add", "api")
    project.git("commit", "-qm", "Add the program")
    project.commit(
        {"api/package.json": json.dumps(package), "api/index.js": f"module.exports = {value};"}
    )
    prefix = project.scratch / "npm"
    project.sh(
        "npm", "link", "--offline", cwd=project.root / "api", env={"npm_config_prefix": prefix}
    )
    env = {"PATH": f"{prefix}/bin:{project.env['PATH']}", "NODE_PATH": f"{prefix}/lib/node_modules"}

    run_checks(project, "api | grep new", """node -p 'require("@me/api")' | grep new""", env=env)


def test_a_link_to_the_checkout_among_the_lanes_packages_is_refused(project):
    project.uninstall("bwrap")
    project.commit({".gitignore": "node_modules\n", "api/value": "old\n"})
    (project.out / "linked").write_text(f"{project.root}/api")
    link = 'mkdir -p node_modules; ln -sfn "$(cat $OUT/linked)" node_modules/api'
    settings = {"setup": [link], "checks": ["grep old node_modules/api/value"]}

    said = project.run(tasks("shell: `echo broken > api/value`", settings=settings), code=3)

    assert "node_modules/api is a link to your checkout" in said


def test_setup_and_an_agents_prompt_are_pointed_at_the_lane(project):
    project.agent("touch a", settings='review = "off"')
    settings = {"setup": [f"touch {project.root}/by-setup"]}
    project.run(tasks(f"check: `test -e by-setup`\n\nMake {project.root}/a.", settings=settings))

    assert f"Make {project.lanes()[0]}/a." in project.prompt(1)
    assert not (project.root / "by-setup").exists()


def test_a_changed_script_is_a_gate_though_the_check_names_it_by_way_of_the_checkout(project):
    project.commit({"test.sh": "test -e a\n"})
    project.agent("echo true > test.sh", settings='review = "off"')
    project.run(tasks(f"check: `cd {project.root} && sh test.sh`"), code=3)

    assert "test.sh" in project.view().tasks[0].detail
