"""The plan, task and run that a command's argument means."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import PlanText
from planrun.lsp.ext.messages import PlanArgument
from planrun.lsp.ext.refusals import file_at
from planrun.lsp.session import Session
from planrun.plan.model import Plan


class Target(NamedTuple):
    path: Path
    document: PlanText | None
    """The editor's text of the plan, if it is open."""
    task: str | None
    run_id: str | None

    @property
    def plan(self) -> Plan | None:
        return self.document.plan if self.document else None

    async def run(self) -> service.RunHandle:
        return await asyncio.to_thread(service.run_of, self.path, self.run_id)


async def target_of(session: Session, argument: PlanArgument) -> Target:
    if argument.uri:
        path = file_at(argument.uri)
    else:
        path = await session.in_worker(session.backend.plan_of_run, argument.run)
    session.in_worker(session.backend.repository, path)
    if (real := await asyncio.to_thread(service.plan_behind, path)) != path:
        # The copy's lines need not be those of the plan.
        task = argument.task or _task_at(session.text_at(path), argument.line)
        return Target(real, None, task, argument.run)
    if document := session.text_at(path):
        plan = await asyncio.to_thread(service.as_it_runs, document.plan, path)
        document = replace(document, plan=plan)
    return Target(path, document, argument.task or _task_at(document, argument.line), argument.run)


def _task_at(document: PlanText | None, line: int | None) -> str | None:
    if line is None:
        return None
    # Of nested tasks, the innermost starts last.
    for task in reversed(document.plan.tasks if document else ()):
        if task.span.line <= line - 1 <= task.end_line:
            return task.id
    raise PlanrunError("The cursor is not on a task. Move it to one.")
