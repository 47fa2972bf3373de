"""What a run's reviewers found, and what can be done about a review."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from planrun.engine.messages.values import MAIN_REVIEW, Finding
from planrun.engine.scheduling import reviews
from planrun.engine.state.run import Run
from planrun.service.text import plain
from planrun.service.view_types import Action, FindingView, Input

_REASON = Input("Why waive this review?", required=True)


def waivers(run: Run) -> tuple[Action, ...]:
    optional = (reviewer.name for reviewer in reviews.owed(run) if not reviewer.required)
    return tuple(
        Action("skip", f"Waive the {name} review", name, input=_REASON) for name in optional
    )


def review_remarks(run: Run) -> Iterator[str]:
    for name, review in run.reviews.items():
        yield from (f"{review_name(name)}: {finding}" for finding in review.findings)
        if review.waived is not None:
            yield f"{review_name(name)} was waived: {review.waived}"


def standing_findings(run: Run) -> Iterator[tuple[str, Finding]]:
    """The findings that no later review or attempt has replaced, each with who found it."""
    return chain(_of_reviews(run), _of_tasks(run))


def _of_reviews(run: Run) -> Iterator[tuple[str, Finding]]:
    for name, review in run.reviews.items():
        yield from ((review_name(name), finding) for finding in review.findings)


def _of_tasks(run: Run) -> Iterator[tuple[str, Finding]]:
    for task in run.tasks.values():
        for finding in (*(task.report.findings if task.report else ()), *(task.review or ())):
            yield f"Task {task.spec.id}", finding


def finding_views(run: Run) -> tuple[FindingView, ...]:
    root = Path(run.origin.checkout)

    def view(who: str, finding: Finding, *, by_task: bool) -> FindingView:
        path = Path(os.path.normpath(root / plain(finding.file))) if finding.file else None
        inside = path if path and path.is_relative_to(root) else None
        message, line = plain(f"{who}: {finding}"), max(finding.line or 1, 1)
        return FindingView(message, finding.blocks, by_task, inside, line)

    return (
        *(view(*found, by_task=False) for found in _of_reviews(run)),
        *(view(*found, by_task=True) for found in _of_tasks(run)),
    )


def review_name(name: str) -> str:
    return "Review" if name == MAIN_REVIEW else f"Review {name}"
