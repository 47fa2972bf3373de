"""A lock file that no longer fits its manifest."""

import re

from planrun.runtime.causes.failure import Failure

_OUT_OF_DATE = {
    "npm install": r"`npm ci` can only install packages when",
    "pnpm install": r"ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)",
    "yarn install": r"Your lockfile needs to be updated|YN0028",
    "bun install": r"lockfile had changes, but lockfile is frozen",
    "poetry lock": r"pyproject\.toml changed significantly since poetry\.lock",
    "uv lock": r"The lockfile at `uv\.lock` needs to be updated",
}


def out_of_date(failure: Failure) -> str | None:
    for command, sign in () if failure.names_tests else _OUT_OF_DATE.items():
        if re.search(sign, failure.whole_output):
            place = "" if failure.folder == "." else f" in {failure.folder}"
            return (
                "The lock file does not fit the manifest. "
                f"Run `{command}`{place}, and commit the lock file."
            )
    return None
