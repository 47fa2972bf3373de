"""The effects of a team's run: its draft of a plan is linted, written to disk, and started."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.config.settings import Settings
from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, Candidate, CheckResult, Writing
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.plan.edits.ticks import restore_ticks
from planrun.plan.markdown.fences import fenced, unfenced
from planrun.plan.model import Plan
from planrun.plan.parse import parse
from planrun.repo import history, trees
from planrun.repo.plan_location import name_in
from planrun.runtime import controller_process
from planrun.runtime.agents.selection import agent_for, require_agents
from planrun.runtime.candidate import protected_files
from planrun.runtime.detection import detect
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text
from planrun.runtime.runs.repository import Repository
from planrun.runtime.runs.start import RunOptions, start_run
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import unsaved_file
from planrun.workers.permissions.rules import Rules, ToolRequest, judge

LINT = "planrun lint"


def take_stock(ctx: EffectContext, task: TaskRun) -> tuple[Sequence[str], str]:
    """The project's checks, and the plan as it stands. A draft is a change to that very text."""
    current = read_text(_target(ctx))[0] if _writing(ctx).revises else ""
    if kind_of(ctx.run).delivers_a_plan(task):
        write_atomically(_original(ctx), current.encode())
    return _project_checks(ctx), current


def verify(ctx: EffectContext, task: TaskRun, onto: str) -> fx.Verified:
    """Lints the tech lead's draft, and makes a candidate of it that can be shown as a diff."""
    original = _original(ctx).read_bytes().decode()
    draft = unfenced(task.report.answer if task.report else "")
    draft = protected_files.without_own_verdicts(draft, original)
    secrets = [each for each in ctx.scanner.secrets_in(draft) if each.value not in original]
    draft = ctx.scanner.mask(draft, public=original, only_unmistakable=True)
    draft = draft.replace("\n", "\r\n") if "\r\n" in original else draft
    plan, before = parse(draft), parse(original)
    rulings = {command: _ruling(ctx, command) for command in _commands(plan) - _commands(before)}
    problems = list(_problems(ctx, plan, before))
    problems += [f"Line {each.line} holds {each.kind}. Name a variable." for each in secrets]
    problems += [f"The user's `deny` rules forbid `{c}`." for c in rulings if rulings[c] == "deny"]
    result = CheckResult(LINT, "passed", "task")
    if problems:
        output = "\n".join([*problems[:20], "", "You wrote:", "", fenced(draft, "markdown")])
        result = CheckResult(LINT, "failed", "task", output)
    # A plan's commands run unasked, which must not give an agent what the approval mode denies it.
    asks = agent_for(ctx.settings, task.role, task.spec).protocol == "acp"
    unallowed = ", ".join(f"`{c}`" for c in sorted(rulings) if asks and rulings[c] == "ask")
    warning = f"The plan has commands that you have not allowed: {unallowed}."
    commit = _commit(ctx, _commit(ctx, onto, original), draft)
    ctx.keep(f"candidates/{ctx.effect_id}", commit)
    digest = sha256(repr((original, draft)).encode()).hexdigest()
    return fx.Verified(Candidate(commit, onto, digest, (result,), (warning,) if unallowed else ()))


def deliver(ctx: EffectContext, effect: fx.Accept) -> fx.Outcome:
    """Writes the accepted draft to the user's file, without committing it."""
    path, name, revises = _target(ctx), _name(ctx), _writing(ctx).revises
    original, draft = (
        trees.read_blob(ctx.git, trees.blob_at(ctx.git, commit, name)).decode()
        for commit in (f"{effect.candidate}^", effect.candidate)
    )
    if not revises and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_marks.write_plan(path, draft.encode(), unless=path.exists)
    text, encoding = read_text(path)
    # Boxes may have been ticked meanwhile, and those ticks stay.
    if text != draft and restore_ticks(text, draft) != draft:
        if not revises:
            raise PlanrunError(f"{name} has appeared meanwhile. Move it away, then retry.")
        if (unwatched := Lock.try_take(unsaved_file(path))) is None:
            raise PlanrunError(f"{name} has unsaved changes in an editor. Save it, then retry.")
        unwatched.release()
        was_edited = restore_ticks(text, original) != original
        if was_edited or not write_marks.replace_text(
            path, encoding, text, restore_ticks(draft, text)
        ):
            return fx.Refused(f"{name} changed while it was being revised, or is read-only.")
    fault_point("draft:written")
    return fx.HeadAt(effect.onto)


def hand_off(ctx: EffectContext) -> fx.Outcome:
    """Starts the run of the plan that was written, unless that happened before a crash."""
    path = _target(ctx).resolve()
    flags = {name: value for name, value in ctx.run.flags.items() if name != "checks"}
    try:
        with closing(Repository.at(path)) as repository:
            # The team chose a path that no run had had, so any run of it is the one meant.
            if not (started := repository.listed(path)):
                start_run(repository, path, RunOptions(flags=flags))
            elif repository.run(started[0].id).interrupted:
                controller_process.ensure_controller(repository.paths, started[0].id)
    except (PlanrunError, OSError) as error:
        return fx.Blocked(Block("trouble", f"The plan is written, but could not start. {error}"))
    return fx.Landed()


def _problems(ctx: EffectContext, plan: Plan, before: Plan) -> Iterator[str]:
    yield from (f"Line {error.span.line + 1}: {error.message}" for error in plan.errors)
    if plan.dialect == "document":
        yield "No task was found. Give each a `### Task 1: Title` heading, with `- [ ]` steps."
    if plan.text == before.text:
        yield "The plan is unchanged."
    if plan.settings != before.settings:
        yield "The settings under `planrun:` in the front matter are the user's. Leave them alone."
    checks = _project_checks(ctx)
    if plan.checks and plan.checks != before.checks and not set(checks) <= set(plan.checks):
        yield f"Validation Commands replace the project's checks, so add: {', '.join(checks)}."
    of_plan = checks or plan.checks or plan.stated_checks
    is_checked = of_plan or any(task.spec.checks for task in plan.tasks)
    if plan.tasks and not before.tasks and not is_checked:
        yield "Nothing proves the work. Give tasks a `check:` line."
    try:
        require_agents(_settings(ctx), (task.spec for task in plan.tasks if not task.done))
    except PlanrunError as error:
        yield str(error)


def _commands(plan: Plan) -> set[str]:
    own = (command for task in plan.tasks for command in (task.spec.shell, *task.spec.checks))
    return {*plan.checks, *(check.command for check in plan.stated_checks), *filter(None, own)}


def _ruling(ctx: EffectContext, command: str) -> str:
    settings, home = ctx.settings, Path(ctx.run.origin.home)
    mode, checks = settings.approval or "allowlist", _project_checks(ctx)
    rules = Rules(mode, home, checks, settings.allow, settings.allow_exact, settings.deny)
    return judge(ToolRequest("command", command, command), rules).action


def _commit(ctx: EffectContext, parent: str, text: str) -> str:
    """A commit on no branch that holds `text` as the plan, so that it can be shown and is kept."""
    git, path = ctx.git, _name(ctx)
    blob = trees.Blob("100644", git("hash-object", "-w", "--stdin", stdin=text.encode()))
    tree = trees.tree_with(git, parent, {path: blob if text else None})
    return history.commit_tree(git, tree, f"Draft of {path}\n", parent, sign=False)


def _settings(ctx: EffectContext) -> Settings:
    """The settings that the written plan's run would have. The team's own run has no checks."""
    return load_settings(Path(ctx.run.origin.home), None, ctx.run.flags)


def _project_checks(ctx: EffectContext) -> Sequence[str]:
    given = _settings(ctx).checks
    return detect(Path(ctx.run.origin.home)).tests if given is None else given


def _writing(ctx: EffectContext) -> Writing:
    writing = kind_of(ctx.run).writing
    assert writing is not None
    return writing


def _target(ctx: EffectContext) -> Path:
    return Path(ctx.run.origin.home, _writing(ctx).path)


def _name(ctx: EffectContext) -> str:
    return name_in(Path(ctx.run.origin.home), _target(ctx))


def _original(ctx: EffectContext) -> Path:
    return ctx.paths.run(ctx.run.origin.id) / "original"
