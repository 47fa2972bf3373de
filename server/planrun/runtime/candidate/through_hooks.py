"""Puts a task's work and its message through the user's commit hooks."""

from collections.abc import Sequence

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, SavedWork
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.repo import history, trees
from planrun.repo.trees import Blob
from planrun.runtime.candidate import protected_files
from planrun.runtime.candidate.git_hooks import COMMIT_HOOKS, Hooks
from planrun.runtime.sandbox.trouble import refusal_in
from planrun.runtime.workdirs.base import Staged, Workdir, keep_tree
from planrun.store.atomic_write import private_folder

_SET_A_MESSAGE = "Set `commit_message` in planrun.toml, then amend the run."
_MOST_RUNS = 4
"""Of the pre-commit hook. One formatter's result may give the next one something to do."""


def through_hooks(
    hooks: Hooks, task: TaskRun, work: SavedWork, draft: str, messages: Sequence[str]
) -> tuple[str, str] | fx.Refused | fx.Blocked:
    """Gives the tree, and the first of `messages` that they take, as the hooks left them.

    A pre-commit hook that changes files and fails is run again on its own result, as a person
    would do.
    """
    workdir, ctx = hooks.workdir, hooks.workdir.ctx
    kind = kind_of(ctx.run)
    if not kind.commits or kind.only_checks(task) or not hooks.has(*COMMIT_HOOKS):
        return draft, messages[0]
    mended: dict[str, Blob | None] = {}
    for _ in range(_MOST_RUNS):
        with workdir.staged(draft, work.parent) as staged:
            output = hooks.run("pre-commit", staged.env)
            changed = _hooks_changes(workdir, task, work, draft, staged)
            if not output:
                changed = _to_commit(hooks, work, draft, staged, changed)
                return _with_message(hooks, task, work, draft, staged, messages, changed)
        # That is a refusal, and no reformatting.
        own = trees.changes(ctx.git, work.parent, draft)
        undoes = any(changed.get(each.path, each.after) == each.before for each in own)
        if undoes or not changed:
            tree = trees.tree_with(ctx.git, work.commit, mended)
            kept = keep_tree(ctx, task, tree, work) if mended else work
            why = refusal_in(ctx, output)
            reason = f"The pre-commit hook failed. {why}".rstrip()
            return fx.Refused(reason, output, kept, by_the_sandbox=bool(why))
        mended |= changed
        tree = trees.tree_with(ctx.git, draft, changed)
        draft = history.commit_tree(ctx.git, tree, "Draft\n", work.parent, sign=False)
        workdir.make_head(draft)
    reason = (
        f"The pre-commit hook never settles: after {_MOST_RUNS} runs it still changes "
        f"{', '.join(list(changed)[:8])}."
    )
    return fx.Refused(reason, output or "", work)


def _with_message(
    hooks: Hooks,
    task: TaskRun,
    work: SavedWork,
    draft: str,
    staged: Staged,
    messages: Sequence[str],
    changed: dict[str, Blob | None],
) -> tuple[str, str] | fx.Blocked:
    """`changed` is what the commit takes from the pre-commit hook."""
    ctx = hooks.workdir.ctx
    file = private_folder(ctx.folder / "message") / "COMMIT_EDITMSG"
    for message in messages:
        file.write_text(message, errors="replace")
        output = hooks.run("prepare-commit-msg", staged.env, file, "message")
        if not (output := output or hooks.run("commit-msg", staged.env, file)):
            break
    if output:
        reason = (
            f"A hook refused the commit message `{message.splitlines()[0]}`. "
            f"{refusal_in(ctx, output) or _SET_A_MESSAGE}"
        )
        return fx.Blocked(Block("trouble", reason, output))
    tree = trees.tree_with(ctx.git, draft, changed) if changed else draft
    return tree, ctx.git("stripspace", stdin=file.read_bytes()) + "\n"


def _to_commit(
    hooks: Hooks, work: SavedWork, draft: str, staged: Staged, changed: dict[str, Blob | None]
) -> dict[str, Blob | None]:
    """Of a passing hook's changes, those that it staged and those to the task's own files.

    A lane is reset, which undoes the rest. In the checkout the checks see them all.
    """
    if not (changed and hooks.in_a_lane):
        return changed
    own = (change.path for change in trees.changes(hooks.workdir.ctx.git, work.parent, draft))
    return {path: changed[path] for path in {*own, *staged.restaged()} & changed.keys()}


def _hooks_changes(
    workdir: Workdir, task: TaskRun, work: SavedWork, draft: str, staged: Staged
) -> dict[str, Blob | None]:
    """What a hook has made of `draft`, without all that the task itself could not commit.

    A new file counts only if the hook staged it. Any other is a log or a report.
    """
    ctx = workdir.ctx
    tree = workdir.snapshot(draft, work.theirs).tree
    if not trees.changes(ctx.git, draft, tree):
        return {}
    restaged = staged.restaged()
    return {
        change.path: change.after
        for change in protected_files.screen(ctx, task, draft, tree).changes
        if change.before or change.path in restaged
        if not protected_files.beyond_role(task, [change.path])
    }
