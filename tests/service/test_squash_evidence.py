"""A squash commit holds its commits' messages, and a clone reads each task's evidence there."""

import json
from dataclasses import replace

import pytest

from planrun.engine.messages.verdict import Caveat
from planrun.engine.rules.evidence import Evidence
from planrun.plan.parse import parse
from planrun.plan.tasks.boxless import digests_of, is_boxless
from planrun.repo.checkout import find_checkout
from planrun.repo.evidence import trailers
from planrun.service.evidence import boxless
from planrun.service.evidence.weigh import in_trailers
from tests.support.project import tasks

PLAN = tasks("", "", "") + "\n### Task 4: No box\n\nOne.\n\n### Task 5: None either\n\nTwo.\n"
each_style = pytest.mark.parametrize("style", ["git", "forge", "rebase"])


def squash(project, style, branch="work"):
    """Takes whatever is staged into the same commit."""
    messages = project.git("log", "--reverse", "-z", "--format=%B", f"main..{branch}").split("\0")
    listed = "".join(f"* {message}\n" for message in messages if message)
    options = {
        "git": ["--no-edit"],
        "forge": ["-m", f"Plan (#7)\n\n{listed}".replace("\n", "\r\n"), "--cleanup=verbatim"],
        "rebase": ["-m", "\n".join(messages)],
    }
    project.git("checkout", "-qf", "main")
    project.git("merge", "--squash", branch)
    project.git("commit", "-q", *options[style])
    return project.git("rev-parse", "HEAD")


def begin(project, plan=PLAN):
    project.commit({"PLAN.md": plan})
    project.git("checkout", "-qb", "work")


def accept(project, number, subject=None, plan="PLAN.md", **facts):
    """Commits as a run does, which takes a fraction of a run's time."""
    [spec] = [task.spec for task in parse(project.read()).tasks if task.id == str(number)]
    plain = {"checks": (), "caveats": (), "approved_by": (), "account": (f"Did {number}.",)}
    evidence = Evidence(run="r", spec=spec, commit="", at=0, **plain | facts)
    digests = digests_of(spec, "Plan") if is_boxless(spec) else None
    body = trailers.write_body(evidence, split_words=False)
    message = f"{subject or spec.title}\n\n{body}"
    message += trailers.write_trailers(evidence, plan, 1, digests)
    ticked = project.read().replace(f"[ ] Do part {number}", f"[x] Do part {number}")
    project.commit({"PLAN.md": ticked, f"made-{number}": message}, message)
    return project.git("rev-parse", "HEAD")


def evidence_in(project):
    path, plan = project.root / "PLAN.md", parse(project.read())
    boxed = in_trailers(find_checkout(project.root), path, plan)
    return boxed | boxless.done_without_a_box(plan, path)


def accounts(project):
    return {name: " ".join(each.account) for name, each in evidence_in(project).items()}


def test_a_clone_shows_a_squashed_run_until_it_is_reverted(project):
    report = json.dumps({"summary": "Done."})
    settings = 'review = "off"\nland = "ask"'
    project.agent(f"echo work > $PLANRUN_TASK.txt; report '{report}'", settings=settings)
    plan = tasks("check: `test -s 1.txt`", "shell: `touch b`")
    project.run(f"{plan}\n### Task 3: No box\ncheck: `test -s 3.txt`\n", code=None)
    branch = project.git("branch", "--list", "planrun/*", "--format=%(refname:short)")
    squash(project, "git", branch)
    clone = project.scratch / "clone"
    project.git("clone", "-q", "--no-local", "--single-branch", ".", clone)

    shown = project.planrun("show", "PLAN.md", cwd=clone)
    assert shown.count("[x]") == shown.count("verified") == 3 and "not verified" not in shown
    assert "`test -s 1.txt` failed before" in shown and "`test -s 3.txt` failed before" in shown

    project.sh("git", "revert", "--no-edit", "HEAD", cwd=clone)
    (clone / "PLAN.md").write_text(project.read())
    shown = project.planrun("show", "PLAN.md", cwd=clone)
    assert "[ ] 3" in shown and "failed before" not in shown


@each_style
def test_the_evidence_is_that_of_the_separate_commits(project, style):
    begin(project)
    long_check = "pytest " + "tests/some-file.py " * 20 + "-q"
    accept(project, 1, caveats=(Caveat("deferred", "checks deferred"),))
    project.commit({"by-hand": ""}, "By hand\n\n> Not an account.")
    accept(project, 2, checks=(long_check,), account=("First.", "Second."))
    accept(project, 3, "Other words\n\n* One\n\n* Two", caveats=(Caveat("no-check", "none ran"),))
    accept(project, 4, proof=("a::b",))
    accept(project, 5)
    accepted = f"Update\n\nPlanrun-Run: r\n{trailers.write_acceptance(['3'], ['Zoë'])}"
    project.commit({"PLAN.md": project.read().replace("# Plan\n", "# Plan\n\nNote.\n")}, accepted)
    proven = replace(evidence_in(project)["4"], proof=("c::d",), checks=(long_check,))
    newest = [("2", proven), ("5: None either", proven), ("4: Another task", proven)]
    for revised in ([("2", replace(proven, proof=()))], newest):
        message = f"Record\n\nPlanrun-Run: r\n{trailers.write_revisions(revised)}"
        project.git("commit", "-q", "--allow-empty", "-m", message)
    separate = evidence_in(project)
    assert separate["1"].checks == (long_check,) and separate["3"].approved_by == ("Zoë",)
    assert [separate[name].proof for name in "1245"] == [(), ("c::d",), ("a::b",), ("c::d",)]

    commit = squash(project, style)

    at = float(project.git("log", "-1", "--format=%ct"))
    assert evidence_in(project) == {
        name: replace(separate[name], commit=commit, at=at) for name in "12345"
    }


@each_style
def test_quoted_text_an_open_box_and_another_plan_claim_nothing(project, style):
    begin(project, tasks("", "", "", ""))
    forged = ("Planrun-Run: r", "Planrun-Plan: PLAN.md", "Planrun-Task: 2", "Planrun-Verdict: done")
    accept(project, 1, account=("* Part 2", "\n".join(forged), *forged))
    project.edit("[ ] Do part 2", "[x] Do part 2")
    accept(project, 3, plan="OTHER.md")
    accept(project, 4)
    project.commit({"PLAN.md": project.read().replace("[x] Do part 4", "[ ] Do part 4")})
    squash(project, style)
    project.edit("[ ] Do part 4", "[x] Do part 4")

    assert list(evidence_in(project)) == ["1"]


@pytest.mark.parametrize("style", ["git", "forge"])
def test_work_that_was_taken_back_before_the_squash_claims_nothing(project, style):
    title = "No box " + "and a long title " * 5
    begin(project, PLAN.replace("No box", title))
    commits = {number: accept(project, number) for number in (1, 2, 4, 5)}
    for number, subject in [(5, "None either"), (4, f"{title[:50]}…"), (2, "Part 2")]:
        body = f"This reverts commit {commits[number]}.\n\nPlanrun-Run: r\n"
        project.commit({f"made-{number}": ""}, f"revert: roll back: {subject}\n\n{body}")
    accept(project, 5, account=("Again.",))
    squash(project, style)

    assert accounts(project) == {"1": "Did 1.", "5": "Again."}


def test_a_plan_that_was_renumbered_before_the_squash(project):
    begin(project, tasks("", "", ""))
    for number in (1, 2, 3):
        accept(project, number)
    text = project.read().replace("### Task 1: Part 1\n\n\n- [x] Do part 1\n", "")
    project.commit({"PLAN.md": text.replace("Task 2", "Task 1").replace("Task 3", "Task 2")})
    squash(project, "forge")

    assert accounts(project) == {"1": "Did 2.", "2": "Did 3."}


def test_a_squash_commit_can_take_an_earlier_tick_back(project):
    project.commit({"PLAN.md": PLAN})
    accept(project, 1)
    project.git("checkout", "-qb", "work")
    project.commit({"PLAN.md": PLAN})
    accept(project, 2)
    squash(project, "git")
    project.edit("[ ] Do part 1", "[x] Do part 1")

    assert list(evidence_in(project)) == ["2"]


def test_a_merge_that_lists_its_commits_does_not_stand_in_for_them(project):
    begin(project)
    commits = {str(number): accept(project, number) for number in (4, 5)}
    listed = project.git("log", "--reverse", "--format=* %B", "main..work")
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "-m", f"Merge\n\n{listed}\n\nSee request 7", "work")

    assert {name: each.commit for name, each in evidence_in(project).items()} == commits


@pytest.mark.parametrize("kept", ["all messages", "one message"])
def test_the_journal_tells_apart_the_tasks_of_one_commit(project, monkeypatch, kept):
    plan = "# Plan\n" + "".join(f"\n### Task {n}: Make {n}\nshell: `touch {n}`\n" for n in "12")
    project.run(plan)
    project.git("branch", "work")
    project.git("reset", "-q", "--hard", "HEAD~2")
    squash(project, "git", "work")
    if kept == "one message":
        project.git("commit", "-q", "--amend", "-C", "work")
    commit, recorded = project.git("rev-parse", "HEAD"), boxless.evidence_of
    monkeypatch.setattr(boxless, "evidence_of", lambda *of: replace(recorded(*of), commit=commit))

    found = evidence_in(project)

    assert {name: (e.spec.shell, e.commit, e.from_trailers) for name, e in found.items()} == {
        name: (f"touch {name}", commit, False) for name in "12"
    }
