"""Replays a project's commits as an agent's work, each as one task on its real parent.

`PLANRUN_REPLAY` lists `CLONE:REVISION:COUNT`, with spaces between. The projects' tests are run, so
read them first. Checks and setup are detected, as they would be for a user.
"""

import os
import statistics
from collections import Counter
from pathlib import Path

from planrun.runtime.runs.repository import Repository
from planrun.runtime.test_files import is_source, is_test_file
from planrun.workers.process.handle import processes_in
from tests.benchmarks.figures import row, scratch_project
from tests.support.project import tasks

SUBMODULES = "PLANRUN_REPLAY_SUBMODULES"
"""Lists `NAME=CLONE`, for the submodules that the suites need."""


def commits_to_code(project, revision, count):
    """The newest that change a source file, oldest first."""
    found = []
    for commit in project.git("rev-list", "--first-parent", revision).split():
        paths = project.git("diff", "--name-only", f"{commit}^", commit).splitlines()
        found += [commit] if any(map(is_source, paths)) else []
        if len(found) == count:
            break
    return found[::-1]


def replay(project, commit):
    """The task as its run left it, and the seconds of its suite and of its proof."""
    project.git("checkout", "-qfB", "main", f"{commit}^")
    # Only from those clones: no other protocol is allowed.
    update = ("git", "submodule", "update", "--quiet")
    project.sh(*update, env={"GIT_ALLOW_PROTOCOL": "file"}, check=False)
    project.agent(f"git diff --binary {commit}^ {commit} | git apply", settings='review = "off"')
    project.run(tasks("retries: 0", title=commit), "--known-failures", code=None)
    view = project.view()
    task = view.tasks[0]
    if doubts := project.planrun("report", "--doubts") if task.label == "in doubt" else "":
        print(doubts)
    times = _times(project, view.id) if task.state != "failed" else None
    if not view.finished:
        project.planrun("cancel")
    return task, times


def _times(project, run_id):
    """All that follows the last check counts as the proof's, git's work too."""
    repository = Repository.at(project.root)
    try:
        records = repository.journal.records(run_id)
        ended = next((r.at for r in records if r.event.type == "candidate-checked"), None)
        effect_ids = repository.run(run_id).state.tasks["1"].effect_ids
        folders = [repository.paths.effect_folder(run_id, each) for each in effect_ids]
    finally:
        repository.close()
    checks = [p.folder for f in folders for p in processes_in(f) if p.label == "check"]
    if not (ended and checks):
        return None
    spans = [[(c / name).stat().st_mtime for name in ("spec.json", "exit.json")] for c in checks]
    return sum(end - start for start, end in spans), ended - spans[-1][1]


def measure(clone, revision, count):
    outcomes, shares, with_tests = Counter(), [], []
    with scratch_project() as project:
        project.git("fetch", "-q", clone, "HEAD")
        for name, place in (each.split("=") for each in os.environ.get(SUBMODULES, "").split()):
            project.git("config", f"submodule.{name}.url", place)
        for commit in commits_to_code(project, revision.replace("HEAD", "FETCH_HEAD"), count):
            task, times = replay(project, commit)
            is_doubted = task.label == "in doubt" or "In doubt:" in task.detail
            outcomes["in doubt" if is_doubted else task.label] += 1
            shares += [(times[1] / times[0], *times)] if times else []
            paths = project.git("diff", "--name-only", f"{commit}^", commit).splitlines()
            with_tests += shares[-1:] if times and any(map(is_test_file, paths)) else []
            subject = project.git("log", "-1", "--format=%h %s", commit)
            took = " ({:.1f} s, then {:.1f} s)".format(*times) if times else ""
            print(f"{subject[:70]}\n    {task.label}: {task.detail}{took}", flush=True)
    print(f"{Path(clone)}: {dict(outcomes)}")
    _, suite, proof = statistics.median_high(shares)
    row("The median task's proof, and its suite", proof * 1000, suite * 1000, "ms", 0.5)
    _, suite, proof = statistics.median_high(with_tests)
    row(f"The same of the {len(with_tests)} that changed tests", proof * 1000, suite * 1000, "ms")


def main():
    if not (projects := os.environ.get("PLANRUN_REPLAY", "").split()):
        print("proof: skipped, since PLANRUN_REPLAY names no clone. See docs/performance.md.")
    for clone, revision, count in (each.rsplit(":", 2) for each in projects):
        measure(clone, revision, int(count))
