"""Puts a task's work and its message through the user's commit hooks."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block, SavedWork
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.repo import trees
from planrun.runtime.candidate import protected_files
from planrun.runtime.candidate.git_hooks import COMMIT_HOOKS, Hooks
from planrun.runtime.workdirs.base import keep_tree


def through_hooks(
    hooks: Hooks, task: TaskRun, work: SavedWork, draft: str, message: str
) -> tuple[str, str] | fx.Refused | fx.Blocked:
    """Gives the tree and the message as the hooks left them."""
    workdir, ctx = hooks.workdir, hooks.workdir.ctx
    kind = kind_of(ctx.run)
    if not kind.commits or kind.only_checks(task) or not hooks.has(*COMMIT_HOOKS):
        return draft, message
    file = ctx.folder / "COMMIT_EDITMSG"
    file.write_text(message, errors="replace")
    with workdir.staged(draft, work.parent) as staged:
        if output := hooks.run("pre-commit", staged.env):
            # Many hooks mend the files and then fail, expecting to be run again.
            mended = keep_tree(ctx, task, workdir.snapshot(draft, work.theirs).tree, work)
            return fx.Refused("The pre-commit hook failed.", output, mended)
        output = hooks.run("prepare-commit-msg", staged.env, file, "message")
        if output := output or hooks.run("commit-msg", staged.env, file):
            reason = (
                f"A hook refused the commit message `{message.splitlines()[0]}`. "
                "Set `commit_message` in planrun.toml, then amend the run."
            )
            return fx.Blocked(Block("trouble", reason, output))
        tree = draft
        if restaged := set(staged.restaged()):
            # A hook's `git add -A` must not bring in what no commit may hold.
            allowed = trees.changes(ctx.git, draft, workdir.snapshot(draft, work.theirs).tree)
            taken = {change.path: change.after for change in allowed if change.path in restaged}
            tree = trees.tree_with(ctx.git, draft, taken)
            tree = protected_files.screen(ctx, task, work.parent, tree).tree
    return tree, ctx.git("stripspace", stdin=file.read_bytes()) + "\n"
