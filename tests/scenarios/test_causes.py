"""A command that fails for want of something names it, with a mend that works as it is typed."""

import json
import re
import shutil
import socket
import sys
import tomllib

import pytest

from tests.support.project import tasks

MAKES_A_FILE = tasks("shell: `touch made`")
PASSWORD = "made-up-Pa55w0rd-93k"
NEEDS_A_URL = """\
import os, unittest
if os.path.exists(".env"):
    os.environ.update(line.split("=") for line in open(".env").read().split())

class Db(unittest.TestCase):
    def test_url(self):
        self.assertTrue(os.environ["DATABASE_URL"])
"""


def set_checks(project, *checks, more=""):
    project.commit({"planrun.toml": f"checks = {json.dumps(checks)}\n{more}"})


def causes(project):
    """What `doctor --run` says of each check, without the check's own output."""
    said = project.planrun("doctor", "--run", code=1)
    return re.findall(r"(?m)^problem (?:Check|Setup) .*: failed in \w+\. ?(.*)", said)


def take_the_advice(project, said):
    """Adds the line of settings that the message offers."""
    [line] = set(re.findall(r"`(\w+ = \[.*?\])`", said))
    old = project.read("planrun.toml") if (project.root / "planrun.toml").exists() else ""
    kept = [each for each in old.splitlines() if not each.startswith(line.split()[0])]
    project.write({"planrun.toml": "\n".join([line, *kept])})
    return tomllib.loads(line)


def test_an_ignored_env_file_is_named_wherever_the_failure_shows(project):
    project.commit({".gitignore": ".env\nkey\n", "backend/test_db.py": NEEDS_A_URL})
    project.write({".env": "OTHER=1\n", "backend/.env": f"DATABASE_URL=pg://me:{PASSWORD}@db\n"})
    set_checks(project, "cd backend && python3 -m unittest", more='copy = ["key"]')

    said = project.run(MAKES_A_FILE, code=3)
    for shown in (said, project.planrun("status"), " ".join(project.status()["needs"])):
        assert "probably needs backend/.env, which defines DATABASE_URL" in shown
        assert PASSWORD not in shown
    assert "Mend it" not in said

    assert take_the_advice(project, said) == {"copy": ["key", "backend/.env"]}
    project.run()
    assert project.ticks() == "x"


@pytest.mark.parametrize(
    "task", ["shell: `cat 'conf/[a].yml'`", "check: `cat 'conf/[a].yml'`\nretries: 0"]
)
def test_a_task_that_lacks_a_file_goes_on_once_copy_is_set(project, task):
    project.agent("touch made")
    project.commit({".gitignore": "*.yml\n"})
    project.write({"conf/[a].yml": "a: 1\n"})

    said = project.run(tasks(task), code=1)
    assert "It did not find conf/[a].yml" in project.status()["tasks"][0]["detail"]

    take_the_advice(project, said)
    project.run()
    assert project.states() == ["done"]


def test_each_kind_of_want_is_named(project, closed_port):
    project.uninstall("bwrap")
    site = ".venv/lib/python3.11/site-packages"
    project.commit(
        {
            ".gitignore": "_version.py\ngenerated/\n.venv/\nnode_modules/\ndist/\nlocal.yml\n",
            ".gitmodules": '[submodule "lib"]\npath = vendor/lib\nurl = ../lib\n',
            "src/app/__init__.py": "from . import _version\n",
            "web/main.js": "require('./generated/client')\n",
            "web/package.json": '{"engines": {"node": "^98 || >=99"}}',
            "Makefile": "a:\n\t@bun test\n",
            "names.sh": f"cat {project.root}/README.md\n",
        }
    )
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/lib")
    project.git("commit", "-qm", "Add a submodule")
    of_the_user = ("src/app/_version.py", "web/generated/client.js", "dist/app.js", "local.yml")
    installed = (f"{site}/yaml2/__init__.py", ".venv/bin/linter", "web/node_modules/pad/index.js")
    project.write(dict.fromkeys((*of_the_user, *installed, "data.csv"), ""))
    project.write({f"{site}/Yaml2-1.dist-info/METADATA": "Name: PyYaml2\n"})
    project.write({f"{site}/Yaml2-1.dist-info/RECORD": "yaml2/__init__.py,,\n"})
    expected = {
        "PYTHONPATH=src python3 -c 'import app'": 'copy = ["src/app/_version.py"]',
        "node web/main.js": 'copy = ["web/generated"]',
        "test -f local.yml": "It may need local.yml, which its command line names",
        "cat data.csv": "Commit it, or set `copy",
        "node dist/app.js": "put the build's command before this one",
        "cat vendor/lib/a.h": "git submodule update --init --recursive vendor/lib",
        "make": "`bun` is not on PATH. Install it, as with `npm install -g bun`",
        "linter": "`linter` is installed in your .venv/bin, and not in a lane. No manifest lists",
        "python3 -c 'import yaml2'": "PyYaml2 is installed in your .venv",
        "cd web && node -e 'require(\"pad\")'": "pad is installed in your web/node_modules",
        "echo warn: This version of x requires at least Node v99; node -e 'y()'": "another version",
        "cd web && node -e '[].future()'": "may need a later Node.js: web/package.json asks for",
        'cat "$PWD/api/dist/a"': "api/dist/a, which git ignores and your checkout lacks too",
        f"node -e 'net.connect({closed_port}, \"127.0.0.1\")'": f"service on port {closed_port}",
        "echo 'Please run: npx playwright install'; false": "Its browser is not installed",
        "sh names.sh": "names.sh names your checkout",
        "echo >> README.md": "planrun refuses a check that changes tracked files",
    }
    set_checks(project, *expected)

    for found, (check, wanted) in zip(causes(project), expected.items(), strict=True):
        assert wanted in found, check


def test_a_red_test_is_named_and_gets_no_invented_cause(project):
    red = (
        "import os, unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self):\n"
        "        print('DEBUG wrote out.json and .env, PORT 80')\n"
        "        self.assertEqual(1 + 1, 3, 'user not found')\n"
    )
    files = {"test_sum.py": red, "Makefile": "test:\n\tpython3 -m unittest > out.json\n"}
    project.commit({**files, ".gitignore": ".env\nout.json\n"})
    project.write({".env": "DEBUG=1\nPORT=80\n", "out.json": "{}"})
    project.git("mv", "test_sum.py", "testsum.py")
    project.git("commit", "-qm", "Keep pytest from being detected")

    project.run(MAKES_A_FILE, code=3)
    assert project.status()["needs"][1] == (
        "The check `make test` fails before any work. Failing: Sum::test_sum. "
        "To go on, and land if no other test fails, run with --known-failures. "
        "planrun detected this check. To use others, set `checks` in planrun.toml."
    )


def test_what_is_printed_in_passing_is_no_cause(project):
    red = """\
import os
def test_prints():
    print(".env not found, and DEBUG is not set")
    os.system("nonesuch")
    assert 1 == 2
def test_dict():
    {}["PORT"]
"""
    makefile = "a:\n\t@-nonesuch\n\t@echo 'Warning: .env not found'; echo 1 error; exit 1\n"
    project.commit({".gitignore": ".env\n", "test_red.py": red, "Makefile": makefile})
    project.write({".env": "DEBUG=1\nPORT=80\n"})
    set_checks(project, f"{sys.executable} -m pytest -q", "make", more="setup = []")

    tests, lint = causes(project)
    assert tests.startswith("Failing: test_")
    assert lint == ""


def test_a_sibling_repository_is_named_and_can_be_linked(project):
    project.set_sandbox(mode="off")
    package = {"dependencies": {"tools": "file:../shared-lib"}, "scripts": {"test": "node t.js"}}
    project.commit({"package.json": json.dumps(package), "t.js": "require('tools')\n"})
    project.write({"../shared-lib/package.json": '{"name": "tools", "version": "1.0.0"}'})
    project.write({"../shared-lib/index.js": ""})
    project.env |= {"NPM_CONFIG_OFFLINE": "true", "NPM_CONFIG_UPDATE_NOTIFIER": "false"}

    said = project.run(MAKES_A_FILE, code=3)
    assert "../shared-lib" in project.status()["needs"][-1]

    take_the_advice(project, said)
    project.run()
    assert project.ticks() == "x"


def test_a_setup_that_cannot_reach_its_registry_says_so(project, closed_port):
    pip = f"{sys.executable} -m pip --isolated download --disable-pip-version-check --retries 1"
    setup = f"{pip} -i http://me:{PASSWORD}@127.0.0.1:{closed_port} a"
    project.commit({"fetch.sh": setup})
    set_checks(project, "true", more='setup = ["sh fetch.sh"]')

    project.run(MAKES_A_FILE, code=3)
    [need] = project.status()["needs"]
    assert "`sh fetch.sh` failed. It could not reach a package registry" in need
    assert PASSWORD not in need


def test_a_package_that_the_registry_lacks_is_named(project):
    pip = f"{sys.executable} -m pip --isolated download --disable-pip-version-check"
    project.commit({"fetch.sh": f"{pip} --no-index calc==9"})
    set_checks(project, "true", more='setup = ["sh fetch.sh"]')

    assert "does not have what it asked for (calc==9)" in project.run(MAKES_A_FILE, code=3)


@pytest.fixture
def closed_port():
    """Bound, so that it is nobody else's, and not listening."""
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield ours.getsockname()[1]


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
def test_a_lane_has_the_key_of_git_crypt_while_the_checkout_has(project):
    (project.out / "git-crypt").symlink_to(shutil.which("git-crypt"))
    project.env["PATH"] += f":{project.out}"
    project.sh("git-crypt", "init")
    project.sh("git-crypt", "export-key", project.out / "key")
    project.commit({".gitattributes": "*.secret filter=git-crypt\n", "a.secret": f"{PASSWORD}\n"})
    set_checks(
        project, "git cat-file --filters HEAD:a.secret | diff - a.secret && grep made-up a.secret"
    )

    project.run(tasks("shell: `cp a.secret b.secret; git add b.secret`"))
    assert project.read("b.secret") == f"{PASSWORD}\n"

    project.sh("git-crypt", "lock")
    assert [*project.scratch.rglob("keys/default"), *project.lanes()] == []
    [cause] = causes(project)
    assert "a.secret, which git-crypt has not decrypted" in cause
    project.sh("git-crypt", "unlock", project.out / "key")
    project.planrun("doctor", "--run")
    assert PASSWORD not in project.every_object()
    assert project.lanes() == []
