"""Runs for the kill test. Each plays to its end, and names the points that are its own."""

import os

from planrun.service.runs import actions, goals_and_teams, send, start, take_over
from planrun.service.view_types import Action
from tests.support import calc
from tests.support.forge import install_forge
from tests.support.project import PASSING_REVIEW, finding, held_until, tasks
from tests.support.remote import Remote

FINDS_ONCE = f"if [ -e fixed ]; then {PASSING_REVIEW}; else {finding('Not fixed.')}; fi"
NOTE = 'echo $PLANRUN_TASK >> "$OUT/effects"'
TALKS = f"""
    told="$OUT/prompt-developer-$PLANRUN_TASK-$PLANRUN_ATTEMPT"
    if grep -q "without your report" "$told"; then echo report >> "$OUT/effects"; exit; fi
    grep -o 'SQLite\\|Shorter' "$told" >> "$OUT/effects"
    {NOTE}
    case $PLANRUN_TASK-$PLANRUN_ATTEMPT in
    1-1) echo half > a; report '{{"status": "question", "question": "Which database?"}}';;
    1-2) echo rest >> a; echo run > same; no_report;;
    fix-1-1) touch shorter;;
    fix-2-1) grep -q '^<<<<<<<' same && echo both > same;;
    esac
"""


def settle(handle):
    """Does what an editor does on finding a run without its controller."""
    while True:
        send.until_at_rest(handle)
        if not handle.interrupted:
            return handle
        send.pick_up(handle)
        handle.refresh()


def act(handle, verb, task=None, text=""):
    actions.carry_out(handle, Action(verb, "", task), text)
    settle(handle)


def note(project, *effects):
    with (project.out / "effects").open("a") as file:
        print(*effects, file=file)


def steered(project):
    """A gate, a rollback, a skip, a review, a merge and an archive."""
    plan = tasks(
        f"shell: `{NOTE}; echo 1 | tee a > a.log; echo more >> spec/spec.md`",
        "check: `test -e b`",
        f"shell: `{NOTE}; touch undone`",
        f"dependsOn: [2]\nconfirm: yes\nshell: `{NOTE}; touch d`",
        "skip: not today",
        settings={"checks": ["test ! -e broken"], "setup": ["touch tool"], "archive": True},
    )
    project.agent(f"{NOTE}; touch b debug.log; git tag mine")
    project.hook("pre-commit", "true")
    project.write({"spec/tasks.md": plan, "spec/spec.md": "spec\n"})
    handle = settle(start.run_plan(project.root / "spec/tasks.md", start.RunOptions()))
    project.commit({"theirs": ""}, "Move the branch")
    for verb, task in (("rollback", "3"), ("skip", "3"), ("approve", "4"), ("resume", None)):
        act(handle, verb, task)


def parallel(project):
    """Two workers that can only end together, then two reviewers and a fix."""
    meet = f'touch "$OUT/$OTHER"; {held_until("$PLANRUN_TASK")}; {NOTE}; touch part-$PLANRUN_TASK'
    work = f"if [ $PLANRUN_TASK = 2 ]; then OTHER=1; {meet}; else {NOTE}; touch fixed; fi"
    project.agent(work, f"{NOTE}; {FINDS_ONCE}", "[reviewers.second]")
    plan = tasks(f"shell: `OTHER=2; {meet}`", "dependsOn: []", settings={"checks": ["true"]})
    project.commit({"PLAN.md": plan})
    settle(start.run_plan(project.root / "PLAN.md", start.RunOptions()))


def queued(project):
    """A spare lane, and a task that is checked on top of a bad one, and then without it."""
    check = f"""
        [ $PLANRUN_TASK != 2 ] || touch "$OUT/behind"
        [ $PLANRUN_TASK != 1 ] || {{ touch "$OUT/ahead"; {held_until("behind")}; }}
        test ! -e bad
    """
    first = f"shell: `{NOTE}; touch bad`"
    second = f"dependsOn: []\nshell: `{NOTE}; {held_until('ahead')}; touch good`"
    plan = tasks(first, second, settings={"checks": ["sh check.sh"], "setup": ["true"]})
    project.commit({"PLAN.md": plan, "check.sh": check})
    act(settle(start.run_plan(project.root / "PLAN.md", start.RunOptions())), "skip", "1")


def checked(project):
    """The least that gives a lane each form of its `.git`: a file, a link and a folder."""
    project.commit({"PLAN.md": tasks(f"shell: `{NOTE}; touch a`\ncheck: `test -e a`")})
    settle(start.run_plan(project.root / "PLAN.md", start.RunOptions()))


def goal(project):
    """A turn that says done too early, and one that is right."""
    project.agent(f"""{NOTE}; echo x >> n; report '{{"status": "done"}}'""")
    options = start.RunOptions(flags={"checks": ["test $(wc -l < n) = 2"]})
    settle(goals_and_teams.start_goal(project.root, "Count", options))


def team(project):
    plan = tasks(f"shell: `{NOTE}; touch made`\ncheck: `test -e made`")
    (project.out / "draft").write_text(plan)
    project.agent('cat "$OUT/draft"')
    planning = settle(
        goals_and_teams.start_team(project.root, "Make it", start.RunOptions(), then_run=True)
    )
    settle(goals_and_teams.successor(planning))


def proven(project):
    """A proof, then a doubt that a person accepts."""
    calc.set_up(project, calc.EXIT_CODE, "", "")
    calc.will_write(project, calc.EXIT_CODE.honest)
    calc.will_write(project, calc.EXIT_CODE.cheat, "2")
    handle = settle(start.run_plan(project.root / "PLAN.md", start.RunOptions()))
    note(project, *(task.label.replace(" ", "-") for task in project.view().tasks))
    act(handle, "land")


def joined_in(project):
    """A reply, a missing report, a task by hand, a comment, and the user's commits in its way."""
    project.agent(TALKS)
    settings = {"checks": ["true"], "land": "ask", "review": "off"}
    plan = tasks("", f"shell: `{NOTE}; false`", settings=settings)
    project.commit({"PLAN.md": plan, "same": "start\n"})
    project.commit({"mine": ""}, "Mine")
    handle = settle(start.run_plan(project.root / "PLAN.md", start.RunOptions()))
    act(handle, "reply", "1", "SQLite")

    (take_over.open_work(handle, "2").path / "by-hand").touch()
    act(settle(handle), "submit", "2")

    beside = project.scratch / "beside"
    project.git("worktree", "add", "-q", beside, project.view().branch)
    (beside / "beside").touch()
    project.git("-C", beside, "add", "beside")
    project.git("-C", beside, "commit", "-q", "-m", "On the run's branch")
    project.git("worktree", "remove", beside)
    act(handle, "comment", text="Shorter")
    act(handle, "resume")

    project.git("commit", "-q", "--amend", "-m", "Mine, amended")
    act(handle, "land")


def requested(project):
    """A pull request, updated for a comment and a conflict with its base, merged and pulled."""
    project.agent(TALKS)
    forge = install_forge(project)
    os.environ["PATH"] = project.env["PATH"]
    settings = {"checks": ["true"], "land": "pr", "review": "off"}
    remote = Remote(project, tasks(f"shell: `{NOTE}; echo run > same`", settings=settings))
    handle = settle(start.run_plan(project.root / "PLAN.md", start.RunOptions()))

    remote.commit("main", "same", "theirs\n")
    act(handle, "comment", text="Shorter")
    act(handle, "resume")
    note(project, *("push" for pushed in project.lines_in("pushes") if pushed != "refs/heads/main"))
    note(project, *("updated" if "Shorter" in r["body"] else "stale" for r in forge.requests))

    remote.squash(project.view().branch)
    act(handle, "land")
    actions.carry_out(handle, Action("land", "", option="pull"))
    settle(handle)


SCENARIOS = {
    steered: (r"(?!.*:(settled|begun)).*#1|(work|worker|left-out):\w+#2", ["1", "2", "3", "4"]),
    parallel: (
        r"(work|worker|review|reviewer):(launched|acted)#2|(work|review|verify|accept):acted#1",
        ["1", "2", "fix-1", "review", "review", "second", "second"],
    ),
    queued: (r"prepare-lane:acted#1|check:launched#3|verify:acted#1", ["1", "2"]),
    goal: (
        r"(work|accept|land):acted#2|verify:settled#2|worker:launched#1",
        ["turn-1", "turn-2"],
    ),
    proven: (
        r"proof:launched#[124]|verify:acted#2|(record|land):begun#1",
        ["in-doubt", "verified"],
    ),
    team: (r"draft:.*|plan:staged#1|hand-off:acted#1", ["1"]),
    joined_in: (
        r"report:launched#1|journal:decided#[17]|branch:chosen#4|merge:acted#3",
        ["1", "1", "2", "SQLite", "SQLite", "Shorter", "fix-1", "report"],
    ),
    requested: (
        r"push:acted#[13]|forge:launched#3|accept:acted#3|land:(staged|merged)#1",
        ["1", "Shorter", "fix-1", "fix-2", "push", "push", "updated"],
    ),
}
"""For each: the points to kill at, and the side effects that it must have, each once."""
