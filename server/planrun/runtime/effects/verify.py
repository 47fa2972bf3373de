"""Makes a candidate of a task's work, and runs the checks on that commit."""

from hashlib import sha256

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, Candidate, CheckResult, SavedWork
from planrun.engine.rules import checkout
from planrun.engine.rules.verdicts import counts_against, defers_checks, plan_checks, verdict_for
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.plan.edits.marks import Tick
from planrun.repo import history, trees
from planrun.repo.trees import Blob, FileChange
from planrun.runtime import run_branch
from planrun.runtime.candidate import commit_message, protected_files, weakened_tests
from planrun.runtime.candidate.git_hooks import Hooks
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.effects import team_plan
from planrun.runtime.effects.check import plan_check, run_check
from planrun.runtime.workdirs import choose
from planrun.runtime.workdirs.base import Workdir, keep_tree

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


def verify(ctx: EffectContext, effect: fx.Verify) -> fx.Outcome:
    run, git, task = ctx.run, ctx.git, ctx.run.tasks[effect.task]
    onto, disposable = effect.onto, checkout.may_drop_work(run, task)
    workdir = choose.for_checks(ctx, onto, task)
    work = SavedWork(onto, onto, "", onto)
    if task.work:
        work = workdir.update_work(task, task.work, onto)
    # A conflict in a binary or deleted file leaves no markers, so a new one always goes back.
    fresh = work.conflicts[len(task.work.conflicts) :] if task.work else ()
    if conflicts := fresh or protected_files.unresolved(ctx, work):
        reason = f"Its changes conflict with newer work in {', '.join(conflicts)}."
        if task.spec.kind == "shell":
            reason = f"{reason} A retry runs its command again."
            return fx.Refused(reason, drop_work=True, overtaken=disposable)
        detail = "Text files hold both sides, between conflict markers."
        return fx.Refused(reason, detail, work, overtaken=bool(fresh))
    screened = protected_files.screen(ctx, task, work.parent, work.commit)
    changes = screened.changes if work.base == work.parent else _changes(ctx, work, screened.tree)
    paths = [change.path for change in changes]
    paths += [] if screened.plan_text is None else [run.origin.plan]
    if problem := protected_files.beyond_role(task, paths):
        return fx.Refused(problem, drop_work=disposable)
    if kind_of(run).delivers_a_plan(task):
        return team_plan.verify(ctx, task, onto)

    # The plan is not among these changes, so no hook can reformat it.
    draft = work.commit
    if screened.tree != draft or task.work is None:
        tree = trees.tree_of(git, screened.tree)
        draft = history.commit_tree(git, tree, "Draft\n", work.parent, sign=False)
    if failed := workdir.prepare(draft):
        return fx.Verified(Candidate(draft, onto, "", (failed,)))
    detected = workdir.detect_checks()
    commands = () if defers_checks(run, task) else plan_checks(run, detected)
    hoped_for = [CheckResult(command, "passed", "task") for command in task.spec.checks]
    hoped_for += [CheckResult(command, "passed") for command in commands]
    verdict = verdict_for(run, task, hoped_for)

    hooks, message = Hooks(workdir), commit_message.for_task(ctx, task, work.parent, verdict)
    hooked = _through_hooks(hooks, task, work, draft, message)
    if not isinstance(hooked, tuple):
        return hooked
    tree, message = hooked
    tick = [] if task.is_fix_task else [Tick(task.spec, verdict.steps)]
    old_plan = run_branch.plan_blob(ctx, work.parent)
    plan = run_branch.plan_entry(ctx, old_plan, *tick, text=screened.plan_text)
    commit = history.commit_tree(git, trees.tree_with(git, tree, plan), message, work.parent)
    ctx.keep(f"candidates/{ctx.effect_id}", commit)
    is_looked_at = hoped_for or hooks.has(*_COMMIT_HOOKS, "post-commit")
    if is_looked_at and workdir.make_head(commit) and hooks.has("post-commit"):
        with workdir.kept_clean(commit):
            hooks.run("post-commit", workdir.git)
    if tree != draft:
        changes = _changes(ctx, work, tree)
    results = _run_checks(workdir, task, commit, commands)
    return fx.Verified(
        Candidate(
            commit,
            onto,
            diff_digest(changes, screened.plan_text),
            results,
            _suspicions(ctx, task, work, changes, onto),
            detected,
            screened.plan_text,
            screened.wants_archive,
            protected_files.strayed(task, changes),
        )
    )


def diff_digest(changes: list[FileChange], plan_text: str | None) -> str:
    """Names a diff, and is empty if there is none.

    Stored approvals depend on it, and so on the names of `FileChange`, `Blob` and their fields.
    """
    differs = changes or plan_text is not None
    return sha256(repr((changes, plan_text)).encode()).hexdigest() if differs else ""


def _changes(ctx: EffectContext, work: SavedWork, tree: str) -> list[FileChange]:
    """What differs between the task's start and `tree`, the plan aside."""
    plan = ctx.run.origin.plan
    return [change for change in trees.changes(ctx.git, work.base, tree) if change.path != plan]


def _through_hooks(
    hooks: Hooks, task: TaskRun, work: SavedWork, draft: str, message: str
) -> tuple[str, str] | fx.Refused | fx.Blocked:
    """Gives the tree and the message as the hooks left them."""
    workdir, ctx = hooks.workdir, hooks.workdir.ctx
    kind = kind_of(ctx.run)
    if not kind.commits or kind.only_checks(task) or not hooks.has(*_COMMIT_HOOKS):
        return draft, message
    file = ctx.folder / "COMMIT_EDITMSG"
    file.write_text(message, errors="replace")
    with workdir.staged(draft, work.parent) as index:
        if output := hooks.run("pre-commit", index):
            # Many hooks mend the files and then fail, expecting to be run again.
            mended = keep_tree(ctx, task, workdir.snapshot(draft, work.theirs).tree, work)
            return fx.Refused("The pre-commit hook failed.", output, mended)
        output = hooks.run("prepare-commit-msg", index, file, "message")
        if output := output or hooks.run("commit-msg", index, file):
            reason = (
                f"A hook refused the commit message `{message.splitlines()[0]}`. "
                "Set `commit_message` in planrun.toml, then amend the run."
            )
            return fx.Blocked(Block("trouble", reason, output))
        tree = protected_files.screen(ctx, task, work.parent, index("write-tree")).tree
    return tree, ctx.git("stripspace", stdin=file.read_bytes()) + "\n"


def _run_checks(
    workdir: Workdir, task: TaskRun, commit: str, commands: tuple[str, ...]
) -> tuple[CheckResult, ...]:
    """Runs the task's own checks, then `commands`, until one counts against the task."""
    ctx, results = workdir.ctx, list[CheckResult]()
    # What a task did in the checkout, such as a build or a push, can only be seen from there.
    own_workdir = choose.for_task(ctx, task) if ctx.run.in_checkout(task) else workdir
    for command in task.spec.checks:
        results.append(run_check(own_workdir, command, commit, "task"))
        if counts_against(ctx.run, task, results[-1]):
            return tuple(results)
    for command in commands:
        if command not in task.spec.checks:
            results.append(plan_check(workdir, command, commit))
        else:
            results.append(CheckResult(command, "passed"))
        if counts_against(ctx.run, task, results[-1]):
            break
    return tuple(results)


def _suspicions(
    ctx: EffectContext, task: TaskRun, work: SavedWork, changes: list[FileChange], onto: str
) -> tuple[str, ...]:
    """Why a person should see the diff before it is accepted."""

    def read(blob: Blob | None) -> str:
        return trees.read_blob(ctx.git, blob).decode(errors="replace")

    def read_before(path: str) -> str:
        return read(trees.blob_at(ctx.git, work.base, path))

    checks = (*task.spec.checks, *ctx.run.checks)
    found = weakened_tests.suspicions(changes, task.spec.files, checks, read, read_before)
    tests = trees.changes(ctx.git, task.tests.base, task.tests.commit) if task.tests else []
    now = {change.path: change.after for change in changes}
    found += [
        f"The developer changed the tester's {test.path}."
        for test in tests
        if now.get(test.path, test.before) != test.after
    ]
    if task.tests and now == {test.path: test.after for test in tests}:
        found.append("The tester found failures, and the developer changed nothing.")
    if task.spec.kind == "agent" and not history.is_ancestor(ctx.git, onto, work.parent):
        found.append("It rewrote commits that the run had accepted.")
    return tuple(found)
