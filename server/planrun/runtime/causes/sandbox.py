"""Something that the sandbox refused."""

from planrun.runtime.causes.failure import Failure
from planrun.runtime.sandbox.trouble import refusal_in


def refused(failure: Failure) -> str | None:
    return refusal_in(failure.ctx, failure.output)
