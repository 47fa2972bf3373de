"""Makes a candidate of a task's work, and runs the checks on that commit."""

from dataclasses import replace
from functools import partial
from hashlib import sha256

from planrun.advice import Advice
from planrun.engine.messages import effects as fx
from planrun.engine.messages.conversation import Comment
from planrun.engine.messages.values import Candidate, CheckResult, SavedWork
from planrun.engine.messages.verdict import Examination
from planrun.engine.rules import checkout, proof, stated
from planrun.engine.rules.verdicts import counts_against, defers_checks, verdict_for
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import queue
from planrun.engine.state import graph
from planrun.engine.state.run import TaskRun
from planrun.repo import history, trees
from planrun.repo.trees import FileChange
from planrun.runtime.candidate import commit_message, protected_files
from planrun.runtime.candidate.git_hooks import COMMIT_HOOKS, Hooks
from planrun.runtime.candidate.suspicions import suspicions
from planrun.runtime.candidate.task_plan import plan_for
from planrun.runtime.candidate.through_hooks import through_hooks
from planrun.runtime.checks import recent_passes
from planrun.runtime.checks.judge import run_check, run_stated_check
from planrun.runtime.checks.plan_checks import PlanChecks, settled
from planrun.runtime.checks.records import Record
from planrun.runtime.checks.side_by_side import again_alone_if_in_doubt, repeatable
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.effects import team_plan
from planrun.runtime.notices import CandidateMade
from planrun.runtime.proof.examine import examine, group_base
from planrun.runtime.proof.lost_tests import unless_lost
from planrun.runtime.selection.keeping import name_files
from planrun.runtime.workdirs import choose
from planrun.runtime.workdirs.base import Workdir

_GOVERNS = "it governs the run, and the task's `files:` does not name it"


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
        if task.done_by:
            return fx.Refused(f"{reason} {Advice.OPEN_THE_CONFLICT}", work=work)
        if task.spec.kind == "shell":
            reason = f"{reason} A retry runs its command again."
            return fx.Refused(reason, drop_work=True, overtaken=disposable)
        detail = "Text files hold both sides, between conflict markers."
        return fx.Refused(reason, detail, work, overtaken=bool(fresh))
    screened = protected_files.screen(ctx, task, work.parent, work.commit)
    name_files(ctx, "left-out", dict.fromkeys(screened.dropped, _GOVERNS), work.ref)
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
    _, failed = again_alone_if_in_doubt(ctx, "The setup", partial(workdir.prepare, draft), bool)
    if failed:
        return fx.Verified(Candidate(draft, onto, "", (failed,)))
    workdir.name_missing_packages(task)
    checks, is_deferred = PlanChecks(workdir), defers_checks(run, task)
    began_at = group_base(run) or work.base
    skipped = () if is_deferred else tuple(checks.unaffected(began_at, draft))
    commands = () if is_deferred else tuple(c for c in checks.commands if c not in skipped)
    hoped_for = [
        CheckResult(command, "passed", "task") for command in stated.with_those_of(run, task)
    ]
    hoped_for += [CheckResult(c, "passed", optional=checks.is_optional(c)) for c in commands]
    verdict = verdict_for(run, task, Candidate(draft, onto, "", (*hoped_for,), unaffected=skipped))

    hooks, messages = Hooks(workdir), commit_message.for_task(ctx, task, work.parent, verdict)
    hooked = _through_hooks(hooks, task, work, draft, messages)
    if not isinstance(hooked, tuple):
        return hooked
    tree, message = hooked
    plan = plan_for(ctx, task, work.parent, verdict.steps, screened).entry
    commit = history.commit_tree(git, trees.tree_with(git, tree, plan), message, work.parent)
    ctx.keep(f"candidates/{ctx.effect_id}", commit)
    # Telling costs a write to the journal, which is wasted if no other task could follow.
    if len(graph.unhindered(run)) > 1:
        ctx.tell(CandidateMade(commit))
    is_looked_at = hoped_for or hooks.has(*COMMIT_HOOKS, "post-commit")
    if is_looked_at and workdir.make_head(commit) and hooks.has("post-commit"):
        with workdir.kept_clean(commit):
            hooks.run("post-commit", {})
    if tree != draft:
        changes = _changes(ctx, work, tree)
        # A hook may have written in any project.
        still = checks.unaffected(draft, commit) if skipped else ()
        commands += tuple(command for command in skipped if command not in still)
    records = _run_checks(workdir, checks, task, commit, commands)
    if against := [each.result for each in records if counts_against(run, task, each.result)]:
        if block := recent_passes.block_if_old(workdir, against[0], began_at, commit):
            return fx.Blocked(block)
    else:
        # What follows compares with the records of the parent, which may still be in its checks.
        ctx.say("waiting for the checks of the tasks ahead of it")
        ctx.turns.wait_for_older_checks(ctx.effect_id, ctx.stop_if_unwanted)
        records = [
            unless_lost(workdir, each, began_at, commit) if each.result.source == "plan" else each
            for each in records
        ]
    ran = {record.result.command for record in records}
    checks.carry_over((command for command in skipped if command not in ran), began_at, commit)
    ctx.turns.checks_are_over(ctx.effect_id)
    since = {each: _changed_since(ctx, each, work) for each in run.comments_for(task)}
    return fx.Verified(
        Candidate(
            commit,
            onto,
            diff_digest(changes, screened.plan_text),
            tuple(record.result for record in records),
            suspicions(ctx, task, work, changes, onto, records, hooks),
            tuple(c for c in checks.detected if c in ran or not checks.is_on_trial(c)),
            screened.plan_text,
            screened.wants_archive,
            protected_files.strayed(task, changes),
            _examination(workdir, task, work.base, commit, records),
            screened.plan_base,
            tuple(command for command in skipped if command not in ran),
            checks.inner_projects_of(change.path for change in changes),
            tuple(each.id for each in since if each.place and each.place.file in since[each]),
            tuple(each.id for each in since if not since[each]),
            "" if queue.is_the_head(run, task, onto) else queue.assumptions(run, task),
        )
    )


def _through_hooks(
    hooks: Hooks, task: TaskRun, work: SavedWork, draft: str, messages: list[str]
) -> tuple[str, str] | fx.Refused | fx.Blocked:
    """A hook may run the tests, and so collide with another task's checks."""
    once = partial(through_hooks, hooks, task, work, draft, messages)
    attempt = repeatable(once, partial(hooks.workdir.make_head, draft))
    ctx, what = hooks.workdir.ctx, "A commit hook"
    return again_alone_if_in_doubt(ctx, what, attempt, lambda made: not isinstance(made, tuple))[1]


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


def _changed_since(ctx: EffectContext, comment: Comment, work: SavedWork) -> set[str]:
    """The paths at which `work` differs from what its task had when it got the comment."""

    def versions(each: SavedWork | None) -> set[tuple[str, trees.Blob | None]]:
        changes = trees.changes(ctx.git, each.base, each.commit) if each else []
        return {(change.path, change.after) for change in changes}

    return {path for path, _ in versions(work) ^ versions(comment.sent_with)}


def _run_checks(
    workdir: Workdir,
    checks: PlanChecks,
    task: TaskRun,
    commit: str,
    commands: tuple[str, ...],
) -> list[Record]:
    """Runs the task's own checks, then `commands`, until one counts against the task."""
    ctx, records = workdir.ctx, dict[str, Record]()
    # What a task did in the checkout, such as a build or a push, can only be seen from there.
    own_workdir = choose.for_task(ctx, task) if ctx.run.in_checkout(task) else workdir
    for command in stated.with_those_of(ctx.run, task):
        if command in task.spec.explicit_checks:
            records[command] = run_check(own_workdir, command, commit, "task")
        else:
            records[command] = run_stated_check(own_workdir, command, commit)
        if counts_against(ctx.run, task, records[command].result):
            return list(records.values())
    found = list(records.values())
    for command in commands:
        own = records.get(command)
        # As a stated check it may have been cut short, where the plan's has no such limit.
        if own and not stated.missed(task, [own.result]):
            record = replace(own, result=replace(own.result, source="plan", flaky=()))
        else:
            record = settled(ctx, command, commit) or checks.run(command, commit)
        if record.result.status == "failed" and checks.is_on_trial(command):
            continue
        found.append(record)
        if counts_against(ctx.run, task, record.result):
            break
    return found


def _examination(
    workdir: Workdir, task: TaskRun, parent: str, commit: str, records: list[Record]
) -> Examination | None:
    run = workdir.ctx.run
    if any(counts_against(run, task, record.result) for record in records):
        return None
    records = [record for record in records if not stated.missed(task, [record.result])]
    # A test-first task's checks are red on purpose, so they wait for the work that follows it.
    is_red = task.spec.expect_fail and any(record.result.failures for record in records)
    complete = not is_red and not defers_checks(run, task)
    if not proof.is_sought(run, task, with_group=complete):
        return None
    passed = [record for record in records if complete or record.result.source == "task"]
    return examine(workdir, parent, commit, passed, complete=complete)
