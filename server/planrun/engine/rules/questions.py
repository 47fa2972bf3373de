"""When a worker's report is a question for a person, and when a worker owes a report."""

from planrun.engine.messages.values import READ_ONLY_ROLES, Block, Candidate, Report
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run, TaskRun

_QUESTION_MARKS = ("?", "？", "؟")


def block_in(report: Report | None) -> Block | None:
    """What the worker says that it waits for, if it has shown enough to be believed."""
    if report is None or not report.falls_short:
        return None
    if report.question:
        return Block("question", report.question, report.summary, options=report.options)
    if report.status == "blocked" and report.prerequisite and report.evidence:
        missing = report.prerequisite.replace("_", " ")
        return Block("prerequisite", f"Blocked ({missing}): {report.evidence}", report.summary)
    said = " ".join(filter(None, (report.summary, report.evidence)))
    asks = report.status == "blocked" and any(mark in said for mark in _QUESTION_MARKS)
    if asks or report.status == "question":
        return Block("question", said or "It did not say what it asks.", options=report.options)
    return None


def with_options(asked: Block) -> str:
    options = f" Options: {' | '.join(asked.options)}" if asked.options else ""
    return f"{asked.reason}{options}"


def left_hanging(task: TaskRun) -> str:
    """The question on which a worker ended, if it gave no report even when it was asked."""
    said = task.report.summary if task.report and task.report.missing else ""
    return said if task.report_asked and said.endswith(_QUESTION_MARKS) else ""


def subject(task: TaskRun) -> str:
    """Names the task's question, so that a late reply never answers the next one."""
    return f"question-{task.attempts}"


def owes_a_report(run: Run, task: TaskRun, candidate: Candidate) -> bool:
    """With no proof, its silence may hide a question, or work that it broke off."""
    if task.report is None or not task.report.missing or task.report_asked:
        return False
    if task.role in READ_ONLY_ROLES or kind_of(run).is_provisional(task):
        return False
    is_proven = candidate.examination is not None and bool(candidate.examination.proof)
    return not is_proven and not any(result.source == "setup" for result in candidate.results)
