"""A package registry that cannot be reached, or that wants what the user's own settings have."""

import posixpath
import re

from planrun.runtime.causes.failure import Failure
from planrun.runtime.causes.files import why_and_mend

# Both must be found, since a test that cannot reach its database prints the same errors.
_FETCHING = re.compile(
    r"(?m)^npm (error|ERR!) (code E|network)|ERR_PNPM_\w*FETCH|YN0001|/docs/cli/install"
    r"|trouble with your network|downloading (package manifest|tarball)"
    r"|No matching distribution found|Could not install packages|All attempts to connect"
    r"|Failed to (fetch|download):? `|failed to (download|get `|update registry|query replaced)"
    r"|/@v/|Could not transfer artifact|Could not (GET|HEAD) '|^error: GET \S+ - 40"
)
_GO_FETCHING = re.compile(r"(?s)/@v/.*\[setup failed\]")
"""`go test` fetches by itself, and reports a package whose imports it cannot get as a test."""
_NO_CONNECTION = re.compile(
    r"(?i)ENOTFOUND|EAI_AGAIN|ECONN(REFUSED|RESET)|ETIMEDOUT|ENETUNREACH|connection ?refused"
    r"|name resolution|name or service not known|nodename nor servname|dns error|unknown host"
    r"|could(n't| not) (resolve (host|proxy)|connect)|network is unreachable|dial tcp"
    r"|(connect|connection|operation|read) timed out|ProxyError|All attempts to connect"
    r"|trouble with your network|FailedToOpenSocket"
)
_REFUSED = re.compile(r"(?<![\d.])40[134](?![\d.])|ENEEDAUTH|No matching distribution")
_NOT_THERE = re.compile(
    r"(?<=GET )\S+(?=.*\b404\b)|(?<=404 Not Found - GET )\S+"
    r"|(?<=No matching distribution found for).+"
)
_SETTINGS = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "uv.toml", "poetry.toml")


def out_of_reach(failure: Failure) -> str | None:
    fetching = _GO_FETCHING if failure.names_tests else _FETCHING
    if not fetching.search(failure.output):
        return None
    # pip gives the reason only in its warnings.
    no_connection = _NO_CONNECTION.search(failure.whole_output)
    for path in failure.uncommitted if no_connection or _REFUSED.search(failure.output) else ():
        if posixpath.basename(path) in _SETTINGS and failure.only_the_checkout_has(path):
            likely = f"It could not fetch its packages, probably for want of {path}."
            return f"{likely} {why_and_mend(failure, [path])}"
    if not no_connection:
        refused = _NOT_THERE.search(failure.output)
        return refused and (
            f"The package registry does not have what it asked for ({refused[0].strip()[-200:]}). "
            "Check that version, and your registry settings."
        )
    return (
        f"It could not reach a package registry ({no_connection[0]}). "
        "Check your network, and your proxy and registry settings."
    )
