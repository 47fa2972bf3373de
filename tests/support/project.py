"""A real repository, driven through the real command line."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from unittest import mock

import psutil

from planrun.runtime.runs.repository import Repository
from planrun.service.plans import lookup
from planrun.service.runs import actions
from planrun.service.view_types import Action
from planrun.service.views.run import view_of
from tests.support.acp_agent import command_for
from tests.support.machine import PLANRUN, wait_for
from tests.support.sandboxes import WITHOUT_LANDLOCK
from tests.support.warm import run_warm, serve_warm

PASSING_REVIEW = """report "{\\"commit\\": \\"$PLANRUN_COMMIT\\", \\"findings\\": []}" """
_AGENT = """\
report() {{ printf '```planrun-report\\n%s\\n```\\n' "$1"; trap - EXIT; }}
no_report() {{ trap - EXIT; }}
cat > "$OUT/prompt-$PLANRUN_ROLE-$PLANRUN_TASK-$PLANRUN_ATTEMPT"
if [ "$PLANRUN_ROLE" = reviewer ] && [ -n "$PLANRUN_COMMIT" ]; then
{review}
else
trap 'report {{}}' EXIT
{work}
fi
"""


def finding(problem, severity="major", status="done"):
    """Shell that reports one finding, on the commit under review if there is one."""
    found = [{"severity": severity, "file": "made", "line": 1, "problem": problem}]
    fields = {"commit": "$PLANRUN_COMMIT", "status": status, "findings": found}
    return f"report {json.dumps(json.dumps(fields))}"


def says(**fields):
    """For an agent's script: gives a report with these fields."""
    return f"report {json.dumps(json.dumps(fields))}"


def held_until(name):
    """Shell that says it has begun (`$OUT/NAME.begun`), then waits for `Project.release(name)`."""
    return f'echo $$ > "$OUT/{name}.begun"; until [ -e "$OUT/{name}" ]; do sleep 0.02; done'


def tasks(*bodies, title="Plan", settings=None):
    """A plan with one task for each body of attribute lines, each with one step."""
    front = f"---\nplanrun: {json.dumps(settings)}\n---\n" if settings is not None else ""
    sections = (
        f"\n### Task {number}: Part {number}\n{body}\n\n- [ ] Do part {number}\n"
        for number, body in enumerate(bodies, 1)
    )
    return f"{front}# {title}\n{''.join(sections)}"


class Project:
    def __init__(self, scratch, env, *, warm=False):
        self.warm, self.program = warm, PLANRUN
        self.prefix = []
        """Goes before each command line of planrun's, if it starts cold."""
        self.scratch = scratch
        self.root = scratch / "project"
        self.out = scratch / "out"
        """Outside the repository, for side effects and signals. Workers know it as `$OUT`."""
        self.env = {**env, "OUT": str(self.out)}
        self.root.mkdir()
        self.out.mkdir()
        self.sandbox = {"write": [str(self.out)]}
        """The table of that name in the user's settings."""
        self.user_settings("")
        self.git("init", "-q")
        self.commit({"README.md": "# Project\n"}, "Start")

    def sh(self, *command, check=True, cwd=None, env=None):
        done = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.root,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert not check or done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
        return done

    def git(self, *arguments):
        return self.sh("git", *arguments).stdout.strip()

    def planrun(self, *arguments, code=0, cwd=None, env=None):
        """Gives all that it printed. `code=None` accepts any exit code."""
        if self.warm:
            done = run_warm(list(map(str, arguments)), cwd or self.root, self.env | (env or {}))
        else:
            done = self.sh(*self.prefix, "planrun", *arguments, check=False, cwd=cwd, env=env)
        said = done.stdout + done.stderr
        assert code in (None, done.returncode), f"exited {done.returncode}:\n{said}{self._logs()}"
        # What is indented is a check's own output.
        assert not re.search("(?m)^(?!    ).*Traceback", said), said
        return said

    def server_command(self, *arguments, cwd):
        """For a client to start once, in `cwd` and with this project's environment."""
        words = list(map(str, arguments))
        return serve_warm(words, cwd, self.env) if self.warm else [str(self.program), *words]

    def run(self, plan=None, *arguments, code=0, **options):
        """Commits `plan` as PLAN.md, if one is given, and runs that file."""
        if plan is not None:
            self.commit({"PLAN.md": plan}, "Add the plan")
        return self.planrun("run", "PLAN.md", *arguments, code=code, **options)

    def act(self, verb, task=None, text=""):
        """As an editor's command does."""
        with mock.patch.dict(os.environ, self.env, clear=True):
            actions.carry_out(lookup.find_run(None, self.root), Action(verb, "", task), text)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-q", "-m", message, "--", *files)

    def read(self, name="PLAN.md"):
        return (self.root / name).read_bytes().decode()

    def edit(self, old, new, name="PLAN.md"):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def hook(self, name, script):
        path = self.root / ".git" / "hooks" / name
        path.write_text(f"#!/bin/sh\n{dedent(script)}\n")
        path.chmod(0o755)

    def agent(self, work, review=PASSING_REVIEW, settings=""):
        """A command agent made of shell. `report JSON` prints a report; prompts go to `$OUT`.

        A worker ends with an empty report unless it has given one, or called `no_report`.
        """
        script = self.scratch / "agent.sh"
        script.write_text(_AGENT.format(work=dedent(work), review=dedent(review)))
        self.user_settings(
            f'agent = "scripted"\n{settings}\n'
            f'[agents.scripted]\nprotocol = "command"\ncommand = ["sh", "{script}"]\n'
        )

    def acp_agent(self, script, settings=""):
        """See `acp_agent.py` for scripts. There is no review unless a test turns it back on."""
        command = json.dumps(command_for(script, self.scratch / "script.json"))
        self.user_settings(
            f'# Mine\nagent = "acp"\nreview = "off"\n{settings}\n'
            f'[agents.acp]\nprotocol = "acp"\ncommand = {command}\n'
        )

    def decisions(self):
        entries = json.loads(self.planrun("log", "--json"))["entries"]
        return [entry["text"] for entry in entries if entry["type"] == "permission-decided"]

    def user_settings(self, text):
        path = Path(self.env["XDG_CONFIG_HOME"], "planrun", "config.toml")
        path.parent.mkdir(parents=True, exist_ok=True)
        table = (f"{key} = {json.dumps(value)}\n" for key, value in self.sandbox.items())
        path.write_text(f"{text}\n[sandbox]\n{''.join(table)}" if self.sandbox else text)
        self._own_settings = text

    def set_sandbox(self, **table):
        self.sandbox |= table
        self.user_settings(self._own_settings)

    def uninstall(self, program):
        """Takes it off this project's PATH."""
        folders = self.env["PATH"].split(os.pathsep)
        own = self.scratch / f"without-{program}"
        [shared] = [folder for folder in folders if Path(folder, program).exists()]
        shutil.copytree(shared, own, symlinks=True, ignore=shutil.ignore_patterns(program))
        self.env["PATH"] = self.env["PATH"].replace(shared, str(own))

    def use_sandbox(self, backend):
        """Leaves this machine with no better one than `backend`, which may be None."""
        if backend != "bubblewrap":
            self.uninstall("bwrap")
        if backend is None:
            self.warm, self.prefix = False, [*self.prefix, *WITHOUT_LANDLOCK]

    def user_settings_edit(self, old, new):
        path = Path(self.env["XDG_CONFIG_HOME"], "planrun", "config.toml")
        path.write_text(path.read_text().replace(old, new))

    def kill_controller(self):
        pid = self.view().controller_pid
        assert pid, "the run has no controller"
        psutil.Process(pid).kill()
        wait_for(lambda: self.view().controller_pid is None, "the controller dies")

    def lose_worker(self, name):
        """Kills the controller, and the supervisor of `held_until(name)`. Gives that worker."""
        worker = psutil.Process(self.begun(name))
        self.kill_controller()
        leader = worker.parent() if worker.parent().name() == "bwrap" else worker
        supervisor = leader.parent()
        supervisor.kill()
        wait_for(lambda: leader.ppid() != supervisor.pid, "it dies")
        return worker

    def prompt(self, task, attempt=1, role="developer"):
        return (self.out / f"prompt-{role}-{task}-{attempt}").read_text()

    def lines_in(self, name):
        """What workers appended to `$OUT/name`."""
        return (self.out / name).read_text().split() if (self.out / name).exists() else []

    def begun(self, name):
        """Waits for `held_until(name)` to be reached, and gives that shell's pid."""
        return int(wait_for(lambda: self.lines_in(f"{name}.begun"), f"{name} begins")[0])

    def release(self, name):
        (self.out / name).touch()

    def status(self):
        """The newest run, from `planrun status --json`."""
        return json.loads(self.planrun("status", "--all", "--json"))["runs"][0]

    def view(self):
        """The newest run, read in this process, which is quicker. None before there is one."""
        repository = Repository.at(self.root)
        try:
            return next((view_of(repository.run(run.id)) for run in repository.listed()), None)
        finally:
            repository.close()

    def states(self):
        return [task.state for task in self.view().tasks]

    def until(self, state):
        def reached():
            view = self.view()
            return view if view and view.state == state else None

        return wait_for(reached, f"the run is {state}")

    def ticks(self, name="PLAN.md"):
        """One character for each box: `x` or a space."""
        return "".join(line[3] for line in self.read(name).splitlines() if line.startswith("- ["))

    def subjects(self, branch="main"):
        """Oldest first."""
        return self.git("log", "--reverse", "--format=%s", branch).splitlines()

    def is_clean(self):
        return self.git("status", "--porcelain") == ""

    def files(self, commit="HEAD"):
        """Without those that every project has."""
        listed = self.git("ls-tree", "-rz", "--name-only", commit).split("\0")
        return sorted(set(listed) - {"", "PLAN.md", "README.md", ".gitignore"})

    def kept(self):
        """The content of each file that a run has kept outside its commits, by its old path."""
        runs = self.root / ".git/planrun/runs"
        folders = sorted([*runs.glob("*/kept/*[0-9]"), *runs.glob("*/set-aside/*")])
        files = ((folder, path) for folder in folders for path in folder.rglob("*"))
        return {str(p.relative_to(top)): p.read_bytes() for top, p in files if p.is_file()}

    def every_object(self):
        """The content of all that git holds, whether a ref leads to it or not."""
        everything = ("git", "cat-file", "--batch-all-objects", "--batch")
        done = subprocess.run(everything, cwd=self.root, env=self.env, capture_output=True)
        return done.stdout.decode(errors="replace")

    def lanes(self):
        listing = self.git("worktree", "list", "--porcelain").splitlines()
        return [
            Path(line.removeprefix("worktree ")) for line in listing if line.startswith("worktree ")
        ][1:]

    def own_processes(self):
        """Those that this test started, known by the `$OUT` or the log that they inherited."""
        found = []
        for process in psutil.process_iter():
            try:
                log = Path(f"/proc/{process.pid}/fd/2")
                logs_here = log.is_symlink() and log.readlink().is_relative_to(self.scratch)
                if logs_here or process.environ().get("OUT") == str(self.out):
                    found.append(process)
            except (psutil.Error, OSError):
                continue
        return found

    def end_own_processes(self):
        for process in self.own_processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _logs(self):
        logs = self.root.glob(".git/planrun/runs/*/controller.log")
        return "".join(log.read_text() for log in logs)
