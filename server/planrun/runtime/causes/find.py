"""Asks each kind of cause in turn."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.runtime.causes import (
    files,
    git_content,
    lock_files,
    outside_git,
    packages,
    programs,
    registries,
    the_plan,
    versions,
)
from planrun.runtime.causes.failure import Failure
from planrun.runtime.causes.siblings import missing_sibling
from planrun.runtime.effect_context import EffectContext
from planrun.workers.process.terminal import drawn

_SUREST_FIRST: tuple[Callable[[Failure], str | None], ...] = (
    versions.refused_by_a_tool,
    registries.out_of_reach,
    lock_files.out_of_date,
    outside_git.no_browser,
    missing_sibling,
    files.named_as_missing,
    programs.not_installed,
    packages.only_the_users,
    git_content.empty_submodule,
    git_content.still_encrypted,
    files.defines_a_missing_name,
    versions.older_than_declared,
    outside_git.not_built,
    outside_git.no_service,
    files.named_by_the_command,
    the_plan.disliked,
)


def cause_of(
    ctx: EffectContext,
    folder: Path,
    env: Mapping[str, str],
    command: str,
    output: str,
    *,
    names_tests: bool = False,
) -> str:
    """What a command that failed in `folder` lacked, and the mend. Empty if nothing shows that.

    `names_tests`: its runner has said which tests failed.
    """
    # Masked first, since a cause may quote a line of it.
    failure = Failure(ctx, folder, env, command, drawn(ctx.mask(output)), names_tests)
    for find in _SUREST_FIRST:
        # The failure itself must be reported, even if a file that might explain it is unreadable.
        with suppress(OSError, PlanrunError):
            if cause := find(failure):
                return ctx.mask(cause)
    return ""
