"""Commit messages, in the repository's own style, with the trailers that are a task's evidence."""

import re
import textwrap

from planrun.config.detect.manifests import table_of
from planrun.engine.messages.values import Verdict
from planrun.engine.state.run import TaskRun
from planrun.repo.history import recent_subjects
from planrun.runtime.effect_context import EffectContext

_WIDTH = 72
_CONVENTIONAL = re.compile(
    r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: "
)
_OUR_TRAILERS = re.compile(r"(?m)(?:^Planrun-[\w-]+:.*\n(?: .*\n)*)+")
_QUOTE = re.compile(r"(?m)^> ")
_QUOTED = re.compile(r"(?m)(?:^> .*\n)+")
_KINDS = (
    ("fix", r"(fix|mend|repair|correct)\b"),
    ("test", r"(test\b|(add|write) .*tests?\b)"),
    ("docs", r"(document\b|.*\b(docs|documentation|readme)\b)"),
    ("refactor", r"(refactor|rename|extract|move)\b"),
)


def for_task(ctx: EffectContext, task: TaskRun, parent: str, verdict: Verdict) -> str:
    spec, origin = task.spec, ctx.run.origin
    title = _one_line(spec.title) or f"Do task {spec.id}"
    if template := ctx.settings.commit_message:
        subject = template.format(title=title, task=spec.id, plan=ctx.run.title, run=origin.id)
    else:
        guesses = (kind for kind, pattern in _KINDS if re.match(pattern, title, re.IGNORECASE))
        kind = next(guesses, "feat" if spec.kind == "agent" else "chore")
        subject = styled(ctx, parent, title, kind)
    account = (f"$ {spec.shell}",) if spec.shell else account_of(task)
    body = "".join(f"{_quoted(paragraph)}\n" for paragraph in account)
    return f"{subject.strip()}\n\n{body}{_trailers(ctx, task, verdict)}"


def account_of(task: TaskRun) -> tuple[str, ...]:
    """What its agent said that it did, and why it did otherwise than planned."""
    summary = task.report.summary if task.report else ""
    departures = (f"Departed from the plan: {text}" for text in task.deviations)
    return tuple(filter(None, map(_one_line, (summary, *departures))))


def account_in(body: str) -> tuple[str, ...]:
    """The same, read back from a commit's message."""
    return tuple(" ".join(_QUOTE.sub("", found).split()) for found in _QUOTED.findall(body))


def with_verdict(ctx: EffectContext, task: TaskRun, message: str, verdict: Verdict) -> str:
    """Keeps whatever the user's hooks added to the message."""
    trailers = _trailers(ctx, task, verdict)
    replaced, count = _OUR_TRAILERS.subn(lambda _: trailers, message, count=1)
    return replaced if count else f"{message.rstrip()}\n\n{trailers}"


def bookkeeping(ctx: EffectContext, parent: str, title: str) -> str:
    return f"{styled(ctx, parent, title, 'chore')}\n\nPlanrun-Run: {ctx.run.origin.id}\n"


def styled(ctx: EffectContext, parent: str, title: str, kind: str) -> str:
    subjects = recent_subjects(ctx.git, parent)
    conventional = sum(1 for subject in subjects if _CONVENTIONAL.match(subject))
    title = _one_line(title).rstrip(". ")
    if (conventional * 2 > len(subjects) or _has_commitlint(ctx)) and not _CONVENTIONAL.match(
        title
    ):
        first, space, rest = title.partition(" ")
        first = first.lower() if first.isupper() else first[:1].lower() + first[1:]
        title = f"{kind}: {first}{space}{rest}"
    return title if len(title) <= _WIDTH else f"{title[: _WIDTH - 1].rstrip()}…"


def _quoted(paragraph: str) -> str:
    """So that no line of an agent's can pass for a trailer."""
    lines = textwrap.wrap(_one_line(paragraph), _WIDTH - 2, max_lines=30, break_on_hyphens=False)
    return "".join(f"> {line}\n" for line in lines)


def _has_commitlint(ctx: EffectContext) -> bool:
    root = ctx.checkout.root
    configured = any(root.glob("commitlint.config.*")) or any(root.glob(".commitlintrc*"))
    return configured or "commitlint" in table_of(root / "package.json")


def _trailers(ctx: EffectContext, task: TaskRun, verdict: Verdict) -> str:
    fields = [
        ("Run", ctx.run.origin.id),
        ("Plan", ctx.run.origin.plan),
        ("Task", task.spec.id),
        ("Attempt", str(task.attempts)),
        ("Verdict", "warning" if verdict.caveats else "done"),
        *(("Check", command) for command in verdict.checks),
        *(("Warning", caveat.text) for caveat in verdict.caveats),
        *(("Approved-By", name) for name in verdict.approved_by),
    ]
    # Folded, since commitlint refuses a long line.
    folded = (
        textwrap.fill(
            f"Planrun-{name}: {_one_line(value)}", 96, subsequent_indent=" ", break_on_hyphens=False
        )
        for name, value in fields
    )
    return "".join(f"{trailer}\n" for trailer in folded)


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
