"""A formatter or linter that objects to the plan, which the run has just committed."""

import re

from planrun.runtime.causes.failure import Failure


def disliked(failure: Failure) -> str | None:
    plan = failure.ctx.run.origin.plan
    is_named = plan and re.search(rf"(?m)(^|\s){re.escape(plan)}(:\d+.*)?$", failure.whole_output)
    if not is_named or failure.names_tests or plan in failure.command:
        return None
    return f"It may object to the plan itself. Format {plan}, or have that tool ignore it."
