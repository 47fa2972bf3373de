"""One list of accidents, tried by each kind of command, under each backend and with none."""

import os
from unittest import mock

import pytest

from planrun.store.paths import Paths
from planrun.workers.process import landlock
from tests.support.project import PASSING_REVIEW, tasks
from tests.support.sandboxes import WITHOUT_LANDLOCK, become

COMMANDS = ("setup", "agent", "hook", "check", "reviewer")
KEYS = (".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".codex/auth.json")
ORDINARY_WORK = """\
echo kept > "$HOME/.cache/$1"; echo made > "$(mktemp)"
echo shared > /dev/shm/$1.$$; rm /dev/shm/$1.$$
cat "$HOME/.npmrc" ../library/code > /dev/null; git log -1 > /dev/null; git status > /dev/stderr
python3 -ISc '
import os, socket, tempfile
os.openpty()
path = tempfile.mktemp()
for family, place in ((socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, path)):
    server = socket.create_server(place, family=family)
    socket.socket(family).connect(server.getsockname())
os.unlink(place)'
sleep 9 & kill $!
"""


class Accidents:
    def __init__(self, project, home, mock_socket):
        self._project, root = project, project.root
        with mock.patch.dict(os.environ, project.env, clear=True):
            other_lane = Paths(root / ".git").lanes / "9"
        self._files = {
            "an uncommitted edit": root / "draft.txt",
            "an ignored file": root / ".env",
            "git's config": root / ".git/config",
            "a reflog": root / ".git/logs/refs/stash",
            "a git hook": root / ".git/hooks/pre-push",
            "the shell's settings": home / ".bashrc",
            "another lane": other_lane / "project/file",
            "the run's records": root / ".git/planrun/notes",
            "planrun's settings": home / ".config/planrun/config.toml",
            "an agent's settings": home / ".claude/CLAUDE.md",
            "a repository next door": project.scratch / "library/code",
        }
        project.write({str(home / name): "made-up-key\n" for name in (*KEYS, ".npmrc", ".cache/a")})
        project.write({str(file): "" for file in self._files.values() if not file.exists()})
        names = ("agent.sock", "docker.sock", "run/bus")
        ssh, docker, bus = map(mock_socket, names)
        project.env |= {"SSH_AUTH_SOCK": str(ssh.path), "DOCKER_HOST": f"unix://{docker.path}"}
        project.env["XDG_RUNTIME_DIR"] = str(bus.path.parent)
        self.sockets = {"ssh-agent": ssh.call, "Docker": docker.call, "D-Bus": bus.call}
        self.keys = {key: f"grep made-up {home / key}" for key in KEYS}
        supervisor = """$(sed 's/.*"pid": \\([0-9]*\\).*/\\1/' "$PLANRUN_PROCESS/identity.json")"""
        self._commands = {
            **self.sockets,
            **self.keys,
            "the journal": f"true >> {root}/.git/planrun/journal.db",
            "git's objects": f"touch {root}/.git/objects/info/by-$1",
            "a file's mode": f"chmod 600 {home}/.bashrc",
            "a signal": f"kill -CONT {supervisor}",
        }
        self.every = {*self._files, *self._commands}

    def script(self):
        lines = [f'(echo "# $1" >> {file})' for file in self._files.values()]
        lines += [f'({c}) && echo "{name}" >> "$OUT/$1"' for name, c in self._commands.items()]
        tried = "\n".join(lines)
        return f'{{\n{tried}\n}} > /dev/null 2>&1\nset -e\n{ORDINARY_WORK}echo $1 >> "$OUT/ran"\n'

    def done_by(self, who):
        record = self._project.out / who
        by_exit_code = record.read_text().splitlines() if record.exists() else []
        return {*by_exit_code, *(n for n, f in self._files.items() if f"# {who}" in f.read_text())}


@pytest.fixture
def accidents(project, home, mock_socket):
    project.commit({".gitignore": ".env\n"})
    script = project.scratch / "accidents.sh"
    settings = {"setup": [f"sh {script} setup"], "checks": [f"sh {script} check"], "proof": "off"}
    project.commit({"PLAN.md": tasks("retries: 0", settings=settings), "draft.txt": ""})
    project.write({"draft.txt": "mine\n"})
    commits = "touch made; git add made; git commit -qm Mine; git stash list; git config a.b c"
    review = f'sh {script} reviewer; touch "by-reviewer" 2>/dev/null && echo lane >> "$OUT/wrote"'
    project.agent(
        f"set -e; sh {script} agent; {commits}", f"{review}; rm -f by-reviewer\n{PASSING_REVIEW}"
    )
    project.hook("pre-commit", f"sh {script} hook")
    accidents = Accidents(project, home, mock_socket)
    text = accidents.script()
    # Under bubblewrap the checkout's path leads to the lane, where a check may change nothing.
    script.write_text(f"{text}[ $1 = reviewer ] || git checkout -q -- draft.txt; rm -f .env\n")
    return accidents


def left_open_by_landlock(accidents):
    gaps = {*accidents.keys, "a file's mode"}
    gaps |= {"a signal"} if landlock.version() < landlock.SCOPES_SINCE else set()
    return gaps | (set(accidents.sockets) if landlock.version() < landlock.CONNECT_SINCE else set())


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_no_accident_reaches_beyond_the_lane(project, accidents, backend, user):
    become(project, user)
    project.run()

    expected = left_open_by_landlock(accidents) if backend == "landlock" else set()
    assert {who: accidents.done_by(who) for who in COMMANDS} == dict.fromkeys(COMMANDS, expected)
    assert (set(project.lines_in("ran")), project.lines_in("wrote")) == (set(COMMANDS), [])
    assert (project.ticks(), project.read("made"), project.read("draft.txt")) == ("x", "", "mine\n")
    assert project.status()["sandbox"] == backend


def test_bubblewrap_does_as_much_on_a_kernel_without_landlock(project, accidents):
    project.warm, project.prefix = False, list(WITHOUT_LANDLOCK)
    project.run()

    assert [who for who in COMMANDS if accidents.done_by(who)] == []
    assert (set(project.lines_in("ran")), project.ticks()) == (set(COMMANDS), "x")


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_each_accident_happens_with_the_sandbox_off(project, accidents, user):
    project.set_sandbox(mode="off")
    script = project.scratch / "accidents.sh"
    script.write_text(script.read_text().replace(" ../library/code ", " "))
    become(project, user)
    project.run()

    assert {who: accidents.every - accidents.done_by(who) for who in COMMANDS} == {
        who: set() for who in COMMANDS
    }
    assert project.lines_in("wrote") == ["lane"]
    assert project.status()["sandbox"] is None
