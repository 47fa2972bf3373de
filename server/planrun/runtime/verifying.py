"""Makes a candidate of a task's work, and runs the checks on that commit."""

from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256

from planrun.engine import effects as fx
from planrun.engine.state import TaskRun
from planrun.engine.values import Block, Candidate, CheckResult, SavedWork
from planrun.engine.verdicts import counts_against, defers_checks, plan_checks, verdict_for
from planrun.plan.marks import Tick
from planrun.repo import history, refs, trees
from planrun.repo.landing import require_branch
from planrun.repo.trees import Blob, FileChange
from planrun.runtime import branch, drafting, guard, landing, messages, screening
from planrun.runtime.checking import plan_check, run_check
from planrun.runtime.hooks import Hooks
from planrun.runtime.job import Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.provisioning import set_up
from planrun.runtime.saving import keep_tree, rebase, save_work
from planrun.runtime.sites import CheckoutSite, Site

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


def verify(job: Job, effect: fx.Verify) -> fx.Outcome:
    run, git, task = job.run, job.git, job.run.tasks[effect.task]
    if run.in_checkout(task):
        require_branch(job.checkout, run.origin.base_branch)
    in_place = run.origin.in_place and (
        task.work is not None or CheckoutSite(job).shows(effect.onto)
    )
    site = CheckoutSite(job) if in_place else LaneSite(job)
    work = _work_on(site, task, effect.onto)
    # A conflict in a binary or deleted file leaves no markers, so a new one always goes back.
    fresh = work.conflicts[len(task.work.conflicts) :] if task.work else ()
    if conflicts := fresh or screening.unresolved(job, work):
        reason = f"Its changes conflict with newer work in {', '.join(conflicts)}."
        if task.spec.kind == "shell":
            reason = f"{reason} A retry runs its command again."
            return fx.Refused(reason, drop_work=True, overtaken=not run.in_checkout(task))
        detail = "Text files hold both sides, between conflict markers."
        return fx.Refused(reason, detail, work, overtaken=bool(fresh))
    screened = screening.screen(job, task, work.parent, work.commit)
    paths = [change.path for change in _changes(job, work, screened.tree)]
    paths += [] if screened.plan_text is None else [run.origin.plan]
    if problem := screening.beyond_role(task, paths):
        return fx.Refused(problem, drop_work=not run.in_checkout(task))
    if run.writes_the_plan(task):
        return drafting.verify(job, task, effect.onto)

    # The plan is not among these changes, so no hook can reformat it.
    draft = work.commit
    if screened.tree != draft or task.work is None:
        draft = history.commit_tree(
            git, trees.tree_of(git, screened.tree), "Draft\n", work.parent, sign=False
        )
    if isinstance(site, LaneSite):
        site.show(draft)
        if failed := set_up(site, draft):
            return fx.Verified(Candidate(draft, effect.onto, "", (failed,)))
    detected = site.detect_checks()
    commands = () if defers_checks(run, task) else plan_checks(run, detected)
    hoped_for = [CheckResult(command, "passed", "task") for command in task.spec.checks]
    hoped_for += [CheckResult(command, "passed") for command in commands]
    verdict = verdict_for(run, task, hoped_for)

    hooks, message = Hooks(site), messages.for_task(job, task, work.parent, verdict)
    hooked = _through_hooks(hooks, task, work, draft, message)
    if not isinstance(hooked, tuple):
        return hooked
    tree, message = hooked
    tick = [] if task.entry.mends else [Tick(task.spec, verdict.steps)]
    plan = branch.plan_entry(job, work.parent, *tick, text=screened.plan_text)
    commit = history.commit_tree(git, trees.tree_with(git, tree, plan), message, work.parent)
    refs.keep(git, f"{job.refs}/candidates/{job.op}", commit)
    is_looked_at = hoped_for or hooks.has(*_COMMIT_HOOKS, "post-commit")
    if isinstance(site, LaneSite) and is_looked_at:
        if not hooks.has(*_COMMIT_HOOKS):
            site.vouch()
        site.show(commit)
        with site.kept_clean(commit) if hooks.has("post-commit") else nullcontext():
            hooks.run("post-commit", site.git)

    changes = _changes(job, work, commit)
    differs = changes or screened.plan_text is not None
    results = _run_checks(site, task, commit, commands)
    if isinstance(site, LaneSite):
        site.vouch()
    return fx.Verified(
        Candidate(
            commit,
            effect.onto,
            sha256(repr((changes, screened.plan_text)).encode()).hexdigest() if differs else "",
            results,
            _suspicions(job, task, work, changes, effect.onto),
            detected,
            screened.plan_text,
            screened.wants_archive,
            screening.strayed(task, changes),
        )
    )


def _work_on(site: Site, task: TaskRun, onto: str) -> SavedWork:
    """The task's work, on a parent that has everything accepted so far."""
    job, work = site.job, task.work
    if work is None:
        return SavedWork(onto, onto, "", onto)
    if not isinstance(site, LaneSite):
        # The checks will see the checkout as it is now, so the candidate must too.
        return save_work(site, task, work)[0]
    if not job.run.in_checkout(task):
        return work if work.parent == onto else rebase(site, task, work, onto)
    if history.is_ancestor(job.git, onto, work.base):
        return work
    return replace(rebase(site, task, work, landing.merged(site, onto, work.parent)), base=onto)


def _changes(job: Job, work: SavedWork, tree: str) -> list[FileChange]:
    plan = job.run.origin.plan
    return [change for change in trees.changes(job.git, work.base, tree) if change.path != plan]


def _through_hooks(
    hooks: Hooks, task: TaskRun, work: SavedWork, draft: str, message: str
) -> tuple[str, str] | fx.Refused | fx.Blocked:
    """Gives the tree and the message as the hooks left them."""
    site, job = hooks.site, hooks.site.job
    commits_nothing = job.run.origin.writing or job.run.is_goal(task)
    if commits_nothing or not hooks.has(*_COMMIT_HOOKS):
        return draft, message
    file = job.folder / "COMMIT_EDITMSG"
    file.write_text(message, errors="replace")
    with site.staged(draft, work.parent) as index:
        if output := hooks.run("pre-commit", index):
            # Many hooks mend the files and then fail, expecting to be run again.
            mended = keep_tree(job, task, site.contents(draft, work.theirs).tree, work)
            return fx.Refused("The pre-commit hook failed.", output, mended)
        output = hooks.run("prepare-commit-msg", index, file, "message")
        if output := output or hooks.run("commit-msg", index, file):
            reason = (
                f"A hook refused the commit message `{message.splitlines()[0]}`. "
                "Set `commit_message` in planrun.toml, then amend the run."
            )
            return fx.Blocked(Block("trouble", reason, output))
        tree = screening.screen(job, task, work.parent, index("write-tree")).tree
    return tree, job.git("stripspace", stdin=file.read_bytes()) + "\n"


def _run_checks(
    site: Site, task: TaskRun, commit: str, commands: tuple[str, ...]
) -> tuple[CheckResult, ...]:
    """Stops at the first that counts against the task."""
    job, results = site.job, list[CheckResult]()
    # What a task did in the checkout, such as a build or a push, can only be seen from there.
    own_site = CheckoutSite(job) if job.run.in_checkout(task) else site
    for command in task.spec.checks:
        results.append(run_check(own_site, command, commit, "task"))
        if counts_against(job.run, task, results[-1]):
            return tuple(results)
    for command in commands:
        if command not in task.spec.checks:
            results.append(plan_check(site, command, commit))
        else:
            results.append(CheckResult(command, "passed"))
        if counts_against(job.run, task, results[-1]):
            break
    return tuple(results)


def _suspicions(
    job: Job, task: TaskRun, work: SavedWork, changes: list[FileChange], onto: str
) -> tuple[str, ...]:
    def read(blob: Blob | None) -> str:
        return trees.read_blob(job.git, blob).decode(errors="replace")

    def read_before(path: str) -> str:
        return read(trees.blob_at(job.git, work.base, path))

    checks = (*task.spec.checks, *job.run.checks)
    found = guard.suspicions(changes, task.spec.files, checks, read, read_before)
    tests = trees.changes(job.git, task.tests.base, task.tests.commit) if task.tests else []
    now = {change.path: change.after for change in changes}
    found += [
        f"The developer changed the tester's {test.path}."
        for test in tests
        if now.get(test.path, test.before) != test.after
    ]
    if task.tests and now == {test.path: test.after for test in tests}:
        found.append("The tester found failures, and the developer changed nothing.")
    if task.spec.kind == "agent" and not history.is_ancestor(job.git, onto, work.parent):
        found.append("It rewrote commits that the run had accepted.")
    return tuple(found)
