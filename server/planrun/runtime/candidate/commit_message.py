"""Commit messages, in the repository's own style, with the trailers that are a task's evidence."""

import re

from planrun.config.detect.manifests import table_of
from planrun.engine.messages.verdict import Verdict
from planrun.engine.rules.evidence import Evidence, evidence_for
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.tasks.boxless import digests_of, is_boxless
from planrun.repo.evidence.trailers import (
    replace_trailers,
    single_line,
    write_acceptance,
    write_body,
    write_trailers,
)
from planrun.repo.history import recent_subjects
from planrun.runtime.candidate.planned_message import fit_to_commit
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.masking import masked

_WIDTH = 72
_WRITTEN = ("shell", "account", "checks", "proof", "known_failures", "text")
_CONVENTIONAL = re.compile(
    r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: "
)
_KINDS = (
    ("fix", r"(fix|mend|repair|correct)\b"),
    ("test", r"(test\b|(add|write) .*tests?\b)"),
    ("docs", r"(document\b|.*\b(docs|documentation|readme)\b)"),
    ("refactor", r"(refactor|rename|extract|move)\b"),
)


def for_task(ctx: EffectContext, task: TaskRun, parent: str, verdict: Verdict) -> list[str]:
    """The messages to offer the user's hooks, best first. They may refuse the plan's."""
    spec, origin = task.spec, ctx.run.origin
    title = single_line(spec.title) or f"Do task {spec.id}"
    planned = ""
    if template := ctx.settings.commit_message:
        subject = template.format(title=title, task=spec.id, plan=ctx.run.title, run=origin.id)
        subject = ctx.mask(subject)
    else:
        guesses = (kind for kind, pattern in _KINDS if re.match(pattern, title, re.IGNORECASE))
        kind = next(guesses, "feat" if spec.kind == "agent" else "chore")
        subject = styled(ctx, parent, title, kind)
        # Also what the committed plan shows, as messages are copied to changelogs and mails.
        planned = fit_to_commit(ctx.scanner.mask(spec.commit_message))
    evidence = masked_evidence(ctx, task, verdict)
    # The body is only prose, so it gives way to commitlint's limit on a line's length.
    body = write_body(evidence, split_words=_has_commitlint(ctx))
    trailers = _trailers(ctx.run, task, evidence)
    openings = [*filter(None, (planned, planned.partition("\n")[0])), subject.strip()]
    return [f"{opening}\n\n{body}{trailers}" for opening in dict.fromkeys(openings)]


def with_verdict(ctx: EffectContext, task: TaskRun, message: str, verdict: Verdict) -> str:
    """`message` with the trailers of the final verdict."""
    evidence = masked_evidence(ctx, task, verdict)
    return replace_trailers(message, _trailers(ctx.run, task, evidence))


def _trailers(run: Run, task: TaskRun, evidence: Evidence) -> str:
    by_content = is_boxless(task.spec) and not task.is_fix_task
    digests = digests_of(task.spec, run.title) if by_content else None
    return write_trailers(evidence, run.origin.plan, task.attempts, digests)


def masked_evidence(ctx: EffectContext, task: TaskRun, verdict: Verdict) -> Evidence:
    """Masked before it is laid out, since a line break could split a secret."""
    return masked(evidence_for(ctx.run, task, verdict), ctx.mask, _WRITTEN)


def bookkeeping(ctx: EffectContext, parent: str, title: str) -> str:
    """The message of a commit that belongs to the run, but to no task."""
    return f"{styled(ctx, parent, title, 'chore')}\n\nPlanrun-Run: {ctx.run.origin.id}\n"


def accepted_doubts(run: Run) -> str:
    """Trailers for the doubts that a Land accepted, after their tasks' own commits were made."""
    approvers = {
        task.spec.id: later
        for task in run.tasks.values()
        if task.verdict and not task.landed
        if (later := [name for name in task.verdict.approved_by if name not in task.approved_by])
    }
    return write_acceptance(approvers, (name for names in approvers.values() for name in names))


def styled(ctx: EffectContext, parent: str, title: str, kind: str) -> str:
    """`title` as a subject line: a conventional commit of `kind`, if the project uses those."""
    subjects = recent_subjects(ctx.git, parent)
    conventional = sum(1 for subject in subjects if _CONVENTIONAL.match(subject))
    title = single_line(ctx.mask(title)).rstrip(". ")
    wants_a_kind = conventional * 2 > len(subjects) or _has_commitlint(ctx)
    if wants_a_kind and not _CONVENTIONAL.match(title):
        first, space, rest = title.partition(" ")
        first = first.lower() if first.isupper() else first[:1].lower() + first[1:]
        title = f"{kind}: {first}{space}{rest}"
    return title if len(title) <= _WIDTH else f"{title[: _WIDTH - 1].rstrip()}…"


def _has_commitlint(ctx: EffectContext) -> bool:
    root = ctx.checkout.root
    configured = any(root.glob("commitlint.config.*")) or any(root.glob(".commitlintrc*"))
    return configured or "commitlint" in table_of(root / "package.json")
