"""A run's report, as Markdown that can go into a pull request."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import MAIN_REVIEW
from planrun.engine.rules.evidence import evidence_of
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish, reviews
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.markdown.inline import as_code, escape
from planrun.runtime import masking
from planrun.runtime.runs.repository import RunHandle
from planrun.service.text import duration, one_line, spend
from planrun.service.view_types import RunView, TaskView
from planrun.service.views.log_lines import FILES_LISTED, strayed
from planrun.service.views.remarks import boxes_left_to_you, kept_lines
from planrun.service.views.reviews import review_name, standing_findings
from planrun.service.views.run import view_of

_ACCOUNT_LENGTH = 600
_ADDRESS = re.compile(r"//\S|\S@[^\s@.]++\.\S|mailto:|www\.", re.IGNORECASE)
_MARKUP = re.compile(r"(?<!^\\)(?:[*_~$]|#$)")
"""Emphasis, formulas, and the mark that closes a heading."""


def report_markdown(handle: RunHandle) -> str:
    run, view = _without_secrets(handle)
    done = [_done(run, task) for task in view.all_tasks if task.wanted and task.evidence]
    parts = [
        f"# {_text(view.title)}",
        _summary(run, view),
        _text(str(view.sandbox), 2000) if view.sandbox else "",
        _section("What was done", done),
        _section("What was verified", _verified(run), always=True),
        _section("Questions and comments", _conversation(run, view)),
        _section("Findings", _findings(run)),
        _section("Skipped", _skipped(run)),
        _section(
            "Outside the commits", (_text(line, 20_000) for line in kept_lines(run, FILES_LISTED))
        ),
        _section("What is left", _left(run, view), always=True),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def report_file(handle: RunHandle) -> Path:
    """The report as a file, for an editor to open."""
    return handle.file_to_show("report.md", report_markdown(handle))


def _without_secrets(handle: RunHandle) -> tuple[Run, RunView]:
    """Masked before it is laid out, since escaping or cutting a secret would hide it."""
    run = handle.state
    scanner = masking.scanner_for(run, handle.repository.paths)
    mask = cache(partial(masking.mask, run, scanner))
    return masking.masked(run, mask, None), masking.masked(view_of(handle), mask, None)


def _section(heading: str, items: Iterable[str], *, always: bool = False) -> str:
    listed = "\n".join(f"- {item}" for item in items)
    return f"## {heading}\n\n{listed or 'Nothing.'}" if listed or always else ""


def _summary(run: Run, view: RunView) -> str:
    landed = view.landed and run.head != run.base
    where = f"landed on {_code(run.origin.base_branch)}" if landed else f"on {_code(view.branch)}"
    work = f" The workers and checks took {spend(view.spent)}." if spend(view.spent) else ""
    # A pull request shows the report that was made during its push.
    label = "completed" if run.effects and finish.is_complete(run) else view.label
    label += " with findings" if label != view.label and finish.has_findings(run) else ""
    return (
        f"Run {view.id} of {_code(run.origin.plan)}: **{label}**, "
        f"{view.accepted} of {view.total} tasks accepted, {where}. "
        f"It took {duration(run.changed_at - run.started_at)}.{work}"
    )


def _done(run: Run, view: TaskView) -> str:
    assert view.key and view.evidence
    task, evidence, spec = run.tasks[view.key], view.evidence, view.evidence.spec
    role = "tester, then developer" if task.tests else spec.role
    who = {"shell": "shell", "manual": "a person"}.get(spec.kind, role)
    who = who if task.worker_finished or spec.kind == "manual" else "checks only"
    who = f"by hand: {_text(task.done_by)}" if task.done_by else who
    tries = f"{task.attempts} attempts" if task.attempts > 1 else ""
    facts = ", ".join(filter(None, (who, tries, spend(task.spent))))
    said = [report.account for report in (task.tester_report, task.report) if report]
    said = [] if kind_of(run).delivers_a_plan(task) else said
    lines = [f"**{_name(task)}** ({facts})"]
    lines += [f"Ran {_code(spec.shell)}"] if spec.shell and not task.done_by else []
    lines += [f"Its worker said: {_text(text, _ACCOUNT_LENGTH)}" for text in said if text]
    found = task.tester_report.findings if task.tester_report else ()
    lines += [f"The tester found: {_text(str(finding), 2000)}" for finding in found]
    commit = f"Commit {evidence.commit[:7]}" if evidence.commit else "No commit"
    if kind_of(run).is_provisional(task):
        lines.append(commit)
    elif not evidence.caveats:
        own = task.first_verdict.checks if task.first_verdict else evidence.checks
        lines.append(f"{commit}, passed {_codes(own)}" if own else commit)
        if later := tuple(command for command in evidence.checks if command not in own):
            lines.append(f"Passed later, with the work after it: {_codes(later)}")
        if spec.kind == "agent" or task.done_by:
            lines.append(f"**{view.label}**: {_text(view.detail, 600)}")
    else:
        lines.append(f"{commit}, **not verified**: {_text(view.detail, _ACCOUNT_LENGTH)}")
    lines += [f"Proof: {_codes(evidence.proof)}"] if evidence.proof else []
    lines += [f"Approved by {_text(name)}" for name in evidence.approved_by]
    return "\n  - ".join(lines)


def _verified(run: Run) -> Iterator[str]:
    if run.checked == run.head and run.final_checks:
        yield f"The final checks passed on {run.head[:7]}: {_codes(run.final_checks)}"
    else:
        for evidence in (evidence_of(run, task) for task in run.tasks.values()):
            if evidence and not evidence.caveats and evidence.commit and evidence.checks:
                passed = _codes(evidence.checks)
                yield f"Task {_text(evidence.spec.id)} passed on {evidence.commit[:7]}: {passed}"
    owed = {reviewer.name for reviewer in reviews.owed(run)}
    for name, review in run.reviews.items():
        if review.commit and name not in owed and review.waived is None:
            said = f": {_text(review.summary, _ACCOUNT_LENGTH)}" if review.summary else ""
            yield f"{review_name(name)} passed {review.commit[:7]}{said}"
    for task in run.tasks.values():
        if task.verdict and task.confirmed and task.candidate:
            reviewed = task.candidate.commit[:7]
            yield f"{review_name(MAIN_REVIEW)} passed task {_text(task.spec.id)} at {reviewed}"


def _conversation(run: Run, view: RunView) -> Iterator[str]:
    for task in run.tasks.values():
        for each in task.exchanges:
            reply = (
                f"{_text(each.by)} replied: {_text(each.reply, 2000)}"
                if each.reply
                else "No reply."
            )
            yield f"Task {_text(task.spec.id)} asked: {_text(each.question, 2000)} {reply}"
    yield from (_text(str(comment), 4000) for comment in view.comments)
    yield from (f"Made on the run's branch: {_text(subject)}" for _, subject in run.included)


def _findings(run: Run) -> Iterator[str]:
    for who, finding, _ in standing_findings(run):
        yield f"{_text(who)}: {_text(str(finding), 2000)}"
    yield from (f"Flaky: {_code(test)}" for test in run.flaky)
    known = (t for task in run.tasks.values() if task.verdict for t in task.verdict.known_failures)
    yield from (f"Failed before the run began: {_code(test)}" for test in dict.fromkeys(known))
    for task in run.tasks.values():
        name = f"Task {_text(task.spec.id)}"
        if task.verdict and task.candidate and task.candidate.strayed:
            yield f"{name} {_text(strayed(task.candidate), 2000)}"
        yield from (f"{name} departed from the plan: {_text(t, 2000)}" for t in task.deviations)


def _skipped(run: Run) -> Iterator[str]:
    for task in run.tasks.values():
        if task.phase is Phase.SKIPPED:
            yield f"{_name(task)}: {_text(task.reason, 2000)}"
    for name, review in run.reviews.items():
        if review.waived is not None:
            yield f"{review_name(name)}: {_text(review.waived, 2000)}"


def _left(run: Run, view: RunView) -> Iterator[str]:
    for shown in view.all_tasks:
        task = run.tasks[shown.key or ""]
        name = _name(task)
        if not task.settled or task.phase is Phase.PENDING or task.passed_over:
            yield f"{name}: {_text(': '.join(filter(None, (shown.label, shown.detail))), 600)}"
        caveats = shown.evidence.caveats if shown.evidence else ()
        yield from (f"{name}: {_text(c.text, 2000)}" for c in caveats if c.kind == "steps-left")
    yield from (_text(line, 600) for line in boxes_left_to_you(run))
    yield from (f"{review_name(reviewer.name)} has not passed" for reviewer in reviews.owed(run))
    if run.checks and run.checked != run.head:
        yield "The final checks have not passed"
    yield from (_text(prompt.message, 600) for prompt in view.prompts if prompt.task is None)


def _name(task: TaskRun) -> str:
    title = _text(task.spec.title)
    return title if task.is_fix_task else f"Task {_text(task.spec.id)}, {title}"


def _text(text: str, width: int = 160) -> str:
    """Escapes text for Markdown. An address becomes code: viewers link even an escaped one."""
    parts = []
    for is_address, words in groupby(one_line(text, width).split(" "), _is_address):
        part = " ".join(words)
        parts.append(as_code(part) if is_address else _escaped(part))
    return " ".join(parts)


def _is_address(word: str) -> bool:
    return _ADDRESS.search(word) is not None


def _escaped(text: str) -> str:
    """A word joiner after `@` keeps it from notifying anyone."""
    return _MARKUP.sub(r"\\\g<0>", escape(text)).replace("@", "@\u2060")


def _code(text: str) -> str:
    return as_code(one_line(text, 300))


def _codes(commands: tuple[str, ...]) -> str:
    return ", ".join(map(_code, commands))
