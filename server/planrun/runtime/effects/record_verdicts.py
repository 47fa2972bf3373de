"""Commits the verdicts that were revised after their tasks' commits, for clones to read."""

from collections import Counter
from collections.abc import Iterator

from planrun.engine.messages import effects as fx
from planrun.engine.rules.evidence import Evidence
from planrun.repo import history, trees
from planrun.repo.evidence.branch_history import BranchHistory
from planrun.repo.evidence.evidence_reader import EvidenceReader, full_name
from planrun.repo.evidence.trailers import write_revisions, write_verdict
from planrun.runtime.candidate import commit_message
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.run_branch import move


def record_verdicts(ctx: EffectContext) -> fx.HeadAt:
    """Adds a commit that changes no file, unless the branch already says what the journal does."""
    head = ctx.run.head
    if trailers := write_revisions(reversed([*_misread(ctx)])):
        opening = commit_message.bookkeeping(ctx, head, f"Record the verdicts: {ctx.run.title}")
        head = history.commit_tree(ctx.git, trees.tree_of(ctx.git, head), opening + trailers, head)
    return fx.HeadAt(move(ctx, head))


def _misread(ctx: EffectContext) -> Iterator[tuple[str, Evidence]]:
    """The name and the evidence of each task that a clone would get wrong, newest first."""
    run = ctx.run
    branch = BranchHistory(ctx.git.folder, run.head, run.base)
    messages = [each for each in branch.messages if each.trailers.one("run") == run.origin.id]
    tasks = [task for task in run.tasks.values() if not task.is_fix_task]
    by_commit, by_id = {t.commit: t for t in tasks}, {t.spec.id: t for t in tasks}
    reader, uses = EvidenceReader(messages), Counter(m.trailers.one("task") for m in messages)
    for message in messages:
        reader.note(message.trailers)
        name = message.trailers.one("task")
        # A commit that was reverted is no task's any more, but a clone reads it all the same.
        if not (name and (task := by_commit.get(message.commit) or by_id.get(name))):
            continue
        read = reader.read(message, task.spec)
        if task.verdict and message.commit in (task.commit, task.landed_as):
            known = commit_message.masked_evidence(ctx, task, task.verdict)
            if write_verdict(known) != write_verdict(read):
                yield name if uses[name] == 1 else full_name(message), known
