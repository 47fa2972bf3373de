"""Builds the answer to `planrun/threads`."""

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.actions import action_on_run
from planrun.service import Action, RunHandle


def comparison_in(handle: RunHandle, given: messages.Compared) -> service.Comparison:
    if given.run != handle.id or not (given.key is None or handle.has_task(given.key)):
        raise PlanrunError("The run no longer has these changes. Open them from the plan.")
    return service.Comparison(given.key, given.before, given.after)


def threads_result(handle: RunHandle, params: messages.ThreadsParams) -> messages.ThreadsResult:
    def offered(action: Action | None) -> messages.PlanAction | None:
        return action_on_run(action, params.uri, handle.id) if action else None

    found = service.threads_of(handle, comparison_in(handle, params.compared))
    threads = [
        messages.DiffThread.of(
            thread.spot,
            id=thread.id,
            label=thread.label,
            notes=[messages.ThreadNote.of(n, withdraw=offered(n.withdraw)) for n in thread.notes],
        )
        for thread in found.threads
    ]
    return messages.ThreadsResult.of(
        found, threads=threads, send=offered(found.send), newer=offered(found.newer)
    )
