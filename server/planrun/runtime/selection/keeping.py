"""Keeps the files that no commit holds, and has the run name them."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, count
from pathlib import Path

from planrun.engine.messages.kept import Kept, KeptCause, LeftOut
from planrun.fault_points import fault_point
from planrun.repo import untracked
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import private_folder

_MOST_NAMED_SINGLY = 5
"""Past this, the files of a folder that are all left out for one reason go by the folder's name."""


def keep_files(
    ctx: EffectContext,
    cause: KeptCause,
    reasons: Mapping[str, str],
    root: Path,
    under: Path,
    transfer: Callable[[Path, Iterable[str], Path], None],
) -> None:
    """Moves or copies files from `root` to a new folder. It names them first, for a crash."""
    if reasons:
        into = new_folder(under, str(ctx.effect_id))
        name_files(ctx, cause, reasons, str(into))
        transfer(root, reasons, into)
        fault_point("left-out:moved")


def new_folder(under: Path, name: str) -> Path:
    """Never one that is in use, so that nothing which is kept replaces anything else."""
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return private_folder(next(under / each for each in names if not (under / each).exists()))


def name_files(
    ctx: EffectContext, cause: KeptCause, reasons: Mapping[str, str], where: str
) -> None:
    if reasons:
        ctx.name_kept(Kept(cause, where, _by_folder(reasons)))


def _by_folder(reasons: Mapping[str, str]) -> tuple[LeftOut, ...]:
    groups: dict[tuple[str, str], list[str]] = {}
    for path, reason in sorted(reasons.items()):
        top = next(iter(untracked.folders_above(path)), path)
        groups.setdefault((top, reason), []).append(path)
    return tuple(
        LeftOut(path, reason)
        for (_, reason), paths in groups.items()
        for path in (paths if len(paths) <= _MOST_NAMED_SINGLY else [_common_folder(paths)])
    )


def _common_folder(paths: list[str]) -> str:
    """`paths` are sorted, so the first and the last share the least."""
    return [each for each in untracked.folders_above(paths[0]) if paths[-1].startswith(each)][-1]
