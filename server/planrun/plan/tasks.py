"""From where the tasks stand to what they ask for."""

import re
from collections.abc import Sequence

from planrun.plan.attributes.reader import Attributes, read_attributes
from planrun.plan.content import fingerprint, task_text
from planrun.plan.dependencies import Graph
from planrun.plan.document import Document
from planrun.plan.inline import CODE_SPAN
from planrun.plan.model import Box, Diagnostic, Kind, Risk, Step, Task, TaskSpec
from planrun.plan.outline import TaskOutline
from planrun.plan.slots import find_slot, with_padding
from planrun.plan.task_checks import check_task

_HIGHEST_FIRST: tuple[Risk, ...] = ("high", "med", "low")
_FOR_A_PERSON = re.compile(
    r"\(manual\)|\bmanual (?:smoke )?(?:test(?:s|ing)?|verification)\b|\btest manually\b",
    re.IGNORECASE,
)


def read_tasks(
    document: Document, outlines: Sequence[TaskOutline]
) -> tuple[tuple[Task, ...], list[Diagnostic], bool]:
    """The tasks, what is wrong with them, and whether their attributes show this to be a plan."""
    telling = False
    graph = Graph(outlines)
    tasks = []
    diagnostics = []
    for index, outline in enumerate(outlines):
        attributes = read_attributes(document, outline)
        depends_on = graph.resolve(index, attributes.every("dependsOn"))
        task = _task(document, outline, attributes, graph.ids[index], depends_on)
        tasks.append(task)
        telling |= attributes.telling
        diagnostics += attributes.diagnostics
        diagnostics += check_task(document, outline, task, attributes.misplaced)
    graph.check_cycles()
    return tuple(tasks), diagnostics + graph.diagnostics, telling


def _task(
    document: Document,
    outline: TaskOutline,
    attributes: Attributes,
    task_id: str,
    depends_on: tuple[str, ...],
) -> Task:
    boxes = tuple(document.boxes_in(outline.line, outline.end_line))
    skip_lines = with_padding(document, outline, attributes.lines.get("skip", []))
    kind = _kind(outline, attributes)
    risk = next((risk for risk in _HIGHEST_FIRST if risk in attributes.every("risk")), None)
    spec = TaskSpec(
        id=task_id,
        title=outline.title or f"Task {task_id}",
        text=task_text(document, outline, set(skip_lines)),
        fingerprint=fingerprint(
            document, outline, {*skip_lines, *attributes.lines.get("dependsOn", [])}
        ),
        steps=tuple(_step(box, outline, attributes, kind) for box in boxes),
        kind=kind,
        shell=attributes.one("shell"),
        checks=tuple(attributes.every("check")),
        depends_on=depends_on,
        files=tuple(dict.fromkeys(attributes.every("files"))),
        risk=risk,
        gate_before=risk == "high" or "yes" in attributes.every("confirm"),
        gate_after="after" in attributes.every("confirm"),
        role=attributes.one("role") or "developer",
        in_checkout=attributes.one("where") == "checkout",
        expect_fail=attributes.one("expect") == "fail",
        optional=outline.item is not None and outline.item.starred,
        agent=attributes.one("agent"),
        model=attributes.one("model"),
        timeout_s=attributes.one("timeout"),
        retries=attributes.one("retries"),
    )
    return Task(
        spec,
        document.span(outline.line),
        outline.end_line,
        boxes,
        skip=attributes.one("skip"),
        attribute_spans=attributes.spans,
        slot=find_slot(document, outline, attributes.first),
        skip_lines=skip_lines,
    )


def _kind(outline: TaskOutline, attributes: Attributes) -> Kind:
    role = attributes.one("role")
    if role == "human":
        return "manual"
    if attributes.one("shell"):
        return "shell"
    return "manual" if role is None and _for_a_person(outline.title) else "agent"


def _step(box: Box, outline: TaskOutline, attributes: Attributes, kind: Kind) -> Step:
    is_title = box.span.line == outline.line
    text = outline.title if is_title else box.text
    if attributes.one("role"):
        # The author has said whose task it is; a person's approval ticks all of a `human` one.
        return Step(text)
    return Step(text, kind == "manual" or (not is_title and _for_a_person(text)))


def _for_a_person(text: str) -> bool:
    return bool(_FOR_A_PERSON.search(CODE_SPAN.sub("", text)))
