"""A task in the words that an agent is given, with no part of it said twice."""

import re
from typing import NamedTuple

from planrun.engine.state.run import Run, TaskRun
from planrun.plan.markdown.inline import without_bold
from planrun.plan.prose.orchestration import steps_for_an_agent, task_for_an_agent
from planrun.plan.prose.passages import passages

_BOX = re.compile(r"([ \t>]*+(?:[-+*]|\d{1,9}[.)])[ \t]++)\[ \]")


class NumberedTask(NamedTuple):
    text: str
    """Each step's box holds the number by which a report names that step."""
    other_steps: list[str]
    """The numbered steps that have no box in `text`, such as a status line."""


def text_of(run: Run, task: TaskRun) -> str:
    is_planned = run.origin.has_a_written_plan and not task.is_fix_task
    return task_for_an_agent(task.spec) if is_planned else task.spec.text.strip()


def heading_of(task: TaskRun, given: str) -> str:
    """Its id, and whichever of its title and its group the text `given` lacks."""
    spec, given = task.spec, _plain(given)
    title = "" if _plain(spec.title) in given else f", {spec.title}"
    group = f" (part of: {spec.group})" if spec.group and _plain(spec.group) not in given else ""
    return f"{spec.id}{title}{group}"


def numbered(run: Run, task: TaskRun) -> NumberedTask:
    found = list(passages(text_of(run, task)))
    texts = [each.text for each in found]
    boxes = {at: _plain(each.text) for at, each in enumerate(found) if _BOX.match(each.text)}
    boxes = {at: words for at, words in boxes.items() if found[at].kind == "words"}
    others, last = [], -1
    for number, line in steps_for_an_agent(task.spec).items():
        step = task.spec.steps[number - 1]
        opening = _plain(step.text)[:40]
        at = next((at for at in boxes if at > last and opening in boxes[at]), None)
        if at is not None:
            texts[at], last = _BOX.sub(rf"\g<1>[{number}]", texts[at], count=1), at
        elif step.text != task.spec.title or step.manual:
            others.append(f"{number}. {line}")
        elif len(task.spec.steps) > 1:
            others.append(f"{number}. The task as a whole")
    return NumberedTask("\n".join(texts), others)


def _plain(text: str) -> str:
    return " ".join(without_bold(text).split())
