"""What neither a commit nor the user's checkout holds: a build's output, a browser, a service."""

import os
import re

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.runtime.causes.failure import Failure

_NO_BROWSER = re.compile(r"playwright install\b|cypress install\b")
_NO_SERVICE = re.compile(
    r"""(?i)(?:ECONNREFUSED|connection to server at|connecting to|connect to \w+ server on) ["']?"""
    r"""(?:localhost|127\.0\.0\.1|::1)\b(?:[^\n]{0,40}? port |:)(\d+)"""
)


def not_built(failure: Failure) -> str | None:
    inside = (name for name in failure.missing_paths if name.startswith(f"{failure.lane}/"))
    paths = [os.path.relpath(name, failure.lane) for name in inside]
    paths = [path for path in paths if not os.path.lexists(failure.checkout / path)]
    paths = [path for path in paths if not os.path.lexists(failure.lane / path)]
    # A test may well fail for want of a file that the code was meant to write.
    asked = [] if failure.names_tests else [f"{path}{end}" for path in paths for end in ("", "/")]
    if not (ignored := asked and untracked.ignore_rules(Git(failure.checkout), asked)):
        return None
    return (
        f"It did not find {next(iter(ignored)).rstrip('/')}, which git ignores and your checkout "
        "lacks too. If a build makes it, put the build's command before this one."
    )


def no_browser(failure: Failure) -> str | None:
    found = _NO_BROWSER.search(failure.output)
    return found and f"Its browser is not installed. Run `npx {found[0]}` in your checkout."


def no_service(failure: Failure) -> str | None:
    found = _NO_SERVICE.search(failure.output)
    return found and f"It probably needs a service on port {found[1]} of this machine. Start that."
