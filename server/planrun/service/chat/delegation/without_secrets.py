"""Makes a reply fit for a chat, whose model is somebody else's machine."""

import os
from copy import copy
from functools import cache
from pathlib import Path

from planrun.runtime import masking
from planrun.runtime.runs.repository import RunHandle
from planrun.secrets.scanner import Scanner
from planrun.service.chat.delegation.views import RunOutcome, outcome_of
from planrun.service.runs.log import log_text
from planrun.service.views.run import view_of

_LOG_LENGTH = 20_000
_SEARCHED_LENGTH = 2 * _LOG_LENGTH
"""More than is shown, since a secret that the cut divides would not be found."""
_CUT_BY_VIEWS = ("what", "reason", "about")
_OF_A_TASK = ("title", "proof", "detail", "answer", "findings", "output")
_WRITTEN = (*_OF_A_TASK, "needs_user", "decisions", "remarks", "report", "note")


def masked_outcome(handle: RunHandle, root: Path, log_of: str | None) -> RunOutcome:
    """`log_of` is the key of a task whose log is wanted."""
    run, paths = handle.state, handle.repository.paths
    scanner, fingerprints = masking.scanner_for(run, paths), masking.fingerprints(paths, handle.id)

    @cache
    def mask(text: str) -> str:
        # In one pass: a secret of which a pattern has masked a part would no longer be found.
        scanner.also_mask(fingerprints.values_in(text))
        return masking.mask(run, scanner, text)

    log = mask(log_text(handle, log_of)[-_SEARCHED_LENGTH:])[-_LOG_LENGTH:] if log_of else ""
    masked = copy(handle)
    masked.state = masking.masked(run, mask, _CUT_BY_VIEWS)
    return masking.masked(outcome_of(masked, view_of(masked), root, log), mask, _WRITTEN)


def masked_refusal(text: str) -> str:
    return Scanner(os.environ, ()).mask(text)
