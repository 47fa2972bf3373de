"""A person who is away hears once of each thing that needs them, and of how a run ended."""

import json
import shlex
import sys
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from planrun.config.settings import NotifySettings, Settings
from planrun.engine.messages.events import TaskBlocked
from planrun.engine.state.apply import Change
from planrun.runtime.notifications.notifier_process import try_lock
from planrun.runtime.runs.repository import Repository
from planrun.runtime.stored_settings import were_edited
from planrun.service.notifications import health
from planrun.service.notifications.history import History
from planrun.service.notifications.news import news_of
from planrun.store.paths import Paths
from planrun.workers.process.identity import start_time
from planrun.workers.process.time_limit import run_limited
from tests.support import made_up
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

GATE = "confirm: yes\nshell: `touch gated`"
TOKEN = "k3J9x7Qm2Lp8Zr5Tw1Vb"
RECORD = 'cat >> "$OUT/told"'


class Service(BaseHTTPRequestHandler):
    """It refuses the first message to each path, and at `/slow` never answers."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        self.server.received.setdefault(path, []).append(body)
        if path == "/slow":
            self.server.closing.wait()
            return
        refused = len(self.server.received[path]) == 1
        self.send_response(503 if refused else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.received, server.closing = {}, threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def notify(*urls, script=RECORD, table="notify"):
    return f"[{table}]\nurls = {json.dumps(urls)}\ncommand = {json.dumps(['sh', '-c', script])}\n"


def told(project, count=0):
    """What the command has had, once that is at least `count` notifications."""
    file = project.out / "told"
    file.touch()
    wait_for(lambda: file.read_text().count("\n") >= count, f"{count} are told")
    return [json.loads(line) for line in file.read_text().splitlines()]


def notifiers(project):
    found = []
    for process in project.own_processes():
        with suppress(psutil.Error):
            found += [process] * ("planrun.service.notifications" in process.cmdline())
    return found


def all_told(project):
    wait_for(lambda: project.view().controller_pid is None, "the controller leaves")
    paths, run_id = Paths(project.root / ".git"), project.view().id
    wait_for(lambda: try_lock(paths, run_id), "the notifier leaves").release()
    assert not any(log.read_text() for log in project.root.glob(".git/planrun/runs/*/notifier.log"))
    return [(each["event"], each["task"]) for each in told(project)]


def news(project):
    """As a notifier would see it now, which spares the time of starting one."""
    with closing(Repository.at(project.root)) as repository:
        handle, history = repository.run(repository.listed()[0].id), History()
        history.catch_up(handle)
        return news_of(handle, history)


def test_each_destination_hears_once_whatever_the_others_do(project, server):
    urls = [f"ntfy://me:{TOKEN}@{server.host}/topic", f"json://{server.host}/slow?rto=0.5"]
    project.user_settings(notify(*urls, script=f"{RECORD}; {held_until('command')}"))
    title = "@everyone <!here> [a](http://b.example) :smile:"
    project.run(tasks("shell: `touch one`", title=title))

    [said] = told(project, 1)
    wait_for(lambda: len(server.received.get("/", ())) == 2, "a refusal is tried again")
    assert start_time(project.begun("command"))
    project.release("command")
    assert all_told(project) == [("finished", None)]
    assert said == {
        "run": project.view().id,
        "plan": str(project.root / "PLAN.md"),
        "event": "finished",
        "task": None,
        "message": f"{title}: completed, 1 of 1 tasks done. The work has landed on main.",
        "next": f"planrun report {project.root}/PLAN.md",
    }
    counts = {path: len(bodies) for path, bodies in server.received.items()}
    assert counts == {"/": 2, "/slow": 1}
    pushed = server.received["/"][-1]
    assert (pushed["topic"], pushed["title"]) == ("topic", "project/PLAN.md: finished")
    assert pushed["message"].replace("\u200b", "") == f"{said['message']}\nNext: {said['next']}"
    assert not any(markup in pushed["message"] for markup in ("@e", "<!", "](", "://"))

    doctor = project.planrun("doctor")
    assert "URL 1 of `notify.urls`: set up" in doctor
    assert "URL 2 of `notify.urls`: the last send failed" in doctor
    stored = (path for path in project.root.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in stored)
    assert TOKEN not in doctor


def test_kills_of_the_notifier_and_the_controller_lose_nothing_and_repeat_nothing(project):
    plan = tasks(f"{GATE}\nfiles: gated", f"shell: `{held_until('work')}`\ndepends-on: none")
    project.run(plan, "--detach")
    project.begun("work")
    script = f"{RECORD}; {held_until('command')}"
    project.user_settings(notify(script=script, table=f'repositories."{project.root}".notify'))

    # The gate is told while the other task works, and its notifier dies in the middle of that.
    [gate] = told(project, 1)
    [first] = notifiers(project)
    first.kill()
    project.release("command")
    wait_for(lambda: set(notifiers(project)) - {first}, "another notifier starts")
    project.kill_controller()
    assert all_told(project) == [("needs-you", "1"), ("interrupted", None)]

    assert told(project)[1]["next"] == f"planrun resume {project.root}/PLAN.md"
    project.planrun(*shlex.split(gate["next"])[1:], cwd="/")
    project.release("work")
    project.planrun("watch")
    assert all_told(project)[2:] == [("finished", None)]


def test_a_failure_is_told_once_for_each_try_and_the_users_own_cancel_never(project):
    project.user_settings(notify())
    project.run(tasks("shell: `false`"), code=1)
    assert told(project, 1)[0]["next"] == f"planrun retry {project.root}/PLAN.md 1"
    project.planrun("retry", "1")
    told(project, 2)
    project.planrun("cancel")
    assert all_told(project) == [("failed", "1")] * 2


def test_a_request_is_told_without_secrets_though_its_view_cuts_them(project):
    command = f"deploy {made_up.GITHUB_TOKEN} {made_up.PASSWORD} {TOKEN}"
    project.acp_agent([{"run": command}], notify(script=f"{RECORD} # {TOKEN}"))
    plan = tasks("check: `true`").replace("Part 1", f"{'word ' * 30}{made_up.PASSWORD}")
    project.run(plan, code=3, env={"DB_PASSWORD": made_up.PASSWORD})

    [said] = told(project, 1)
    assert said["message"].endswith("word [masked]): It asks to run: deploy" + " [masked]" * 3)
    assert (said["event"], said["task"]) == ("needs-you", "1")


def test_a_budget_is_news_and_a_persons_pause_or_idle_resume_is_not(project):
    steps = [{"sh": "touch f$PLANRUN_TASK"}, {"usage": [1, 1], "cost": 2}, {"report": {}}]
    project.acp_agent(steps, 'budget = 1\nland = "ask"')
    project.run(tasks("check: `true`"), code=3)
    [paused] = news(project).values()
    assert (paused.event, "budget of $1" in paused.message) == ("paused", True)
    project.planrun("pause")
    assert not news(project)

    project.user_settings_edit("budget = 1", "")
    project.planrun("amend")
    project.planrun("resume", code=None)
    ready = news(project)
    assert [each.next for each in ready.values()] == [f"planrun land {project.root}/PLAN.md"]
    project.planrun("say", "A note is committed, which moves the head.")
    project.planrun("resume", code=None)
    assert news(project) == ready


def test_a_block_is_news_again_after_a_retry_but_not_after_waking_by_itself(project):
    blocked = {"status": "blocked", "prerequisite": "credentials", "evidence": "No key"}
    project.agent(f"report '{json.dumps(blocked)}'")
    project.run(tasks("check: `true`"), code=3)
    first = news(project).keys()
    assert len(first) == 1

    # Its first wait is half a minute.
    project.kill_controller()
    with closing(Repository.at(project.root)) as repository:
        run = repository.run(project.view().id).state
        [task] = run.tasks.values()
        change = Change(run, task.block.wake_at)
        change.emit(TaskBlocked(task.key, None))
        repository.journal.append(change)
    project.planrun("resume", code=3)
    assert news(project).keys() == first

    project.planrun("resume", code=3)
    [again] = news(project)
    assert again not in first


def test_next_works_from_anywhere_for_a_plan_outside_the_repository(project):
    plan = Path(project.env["HOME"], ".claude/plans/my plan.md")
    project.write({plan: tasks(GATE)})
    project.planrun("run", plan, code=3)
    [gate] = news(project).values()
    project.sh("sh", "-c", gate.next, cwd="/")
    project.planrun("watch", plan)
    assert project.files() == ["gated"]


def test_only_the_users_own_settings_count_and_an_edit_of_them_is_none_to_adopt(project):
    project.commit({"planrun.toml": notify()})
    project.run(tasks(GATE, settings={"notify": {"command": ["sh", "-c", RECORD]}}), code=3)
    assert "Notifications" not in project.planrun("doctor")
    assert not list(project.root.glob(".git/planrun/runs/*/notifier.*"))

    project.user_settings(f'[notify]\nurls = ["nope://{TOKEN}"]\ncommand = ["absent", "{TOKEN}"]')
    doctor = project.planrun("doctor", code=1)
    assert "URL 1 of `notify.urls`: Apprise does not understand it" in doctor
    assert "`notify.command`: Its program was not found" in doctor
    with closing(Repository.at(project.root)) as repository:
        stored = repository.run(project.view().id).state.settings
    today = Settings(sandbox=project.sandbox, notify={"urls": ["nope://"]})
    assert not were_edited(stored, today)

    project.user_settings(f'[notify]\nurls = "nope://{TOKEN}"')
    mistake = project.planrun("doctor", code=1)
    assert "`notify.urls` must be a list" in mistake
    assert TOKEN not in doctor + mistake


def test_doctor_says_when_apprise_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    [(level, text)] = health.examine(NotifySettings(urls=["json://127.0.0.1"]), None)
    assert (level, "`notify` extra" in text) == ("problem", True)


def test_a_send_that_hangs_is_ended_with_all_that_it_started(tmp_path):
    script = "(setsid sleep 60 & echo $! >> pids); echo $$ >> pids; exec sleep 60"
    assert run_limited(["sh", "-c", script], "", tmp_path, 1) == "timeout"
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    assert len(pids) == 2
    wait_for(lambda: not any(map(start_time, pids)), "they are gone", timeout_s=20)


def test_no_agent_can_read_the_urls(project):
    reads = 'cat "$XDG_CONFIG_HOME/planrun/config.toml" > "$OUT/seen"; touch made'
    project.agent(reads, settings='review = "off"\nnotify.urls = ["no-such-service://made-up"]')
    project.run(tasks("check: `test -e made`"))

    assert "made-up" not in (project.out / "seen").read_text()


def test_what_the_user_has_just_done_is_no_news(project):
    project.agent("touch fix", settings=notify())
    project.run(tasks("shell: `touch a`", settings={"checks": ["true"], "land": "ask"}))
    before = all_told(project)
    project.planrun("comment", "Shorter")
    assert project.status()["state"] == "waiting" and all_told(project) == before
