"""Which of the detected checks a change cannot affect, since it lies in other projects."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from planrun.config.projects.model import Detected, folder_of, is_within
from planrun.repo import search, trees
from planrun.runtime.effect_context import EffectContext

_PROSE = (":(exclude)*.md", ":(exclude)*.rst", ":(exclude)*.mdx")
_SPECIAL = re.compile(r"[][\\^$|?*+(){}]")


def unaffected(
    ctx: EffectContext, detected: Detected, commands: Iterable[str], since: str, commit: str
) -> list[str]:
    """Those of `commands` that need not run for the work between two commits.

    A file that belongs to no inner project, or to one around the check's, may affect anything.
    """
    folders = {command: folder for command in commands if (folder := folder_of(command))}
    if not folders:
        return []
    entries = search.modes(ctx.git, commit)
    # Nothing is left to test. Tests that were deleted with it have had a person's approval.
    gone = [c for c, folder in folders.items() if not any(is_within(p, folder) for p in entries)]
    changed = _changed(ctx, since, commit) or _changed(ctx, ctx.run.snapshot, commit)
    projects = {"", *(project.folder for project in detected.projects)}
    owners = {max((f for f in projects if is_within(path, f)), key=len) for path in changed}
    if not changed or "" in owners:
        return gone
    links = [path for path, mode in entries.items() if mode == search.LINK]
    reached = _with_users(ctx, detected, commit, changed, links)
    return [
        command
        for command, folder in folders.items()
        if not any(is_within(folder, owner) for owner in owners) or command in gone
        if not any(is_within(path, folder) for path in reached) or command in gone
    ]


def _changed(ctx: EffectContext, since: str, commit: str) -> list[str]:
    paths = (change.path for change in trees.changes(ctx.git, since, commit))
    return [path for path in paths if path != ctx.run.origin.plan]


def _with_users(
    ctx: EffectContext, detected: Detected, commit: str, changed: list[str], links: Sequence[str]
) -> set[str]:
    """Adds the files that name a changed project or link into it, and so on from their projects."""
    targets = {
        link: posixpath.normpath(
            f"{posixpath.dirname(link)}/{trees.text_at(ctx.git, commit, link)}"
        )
        for link in links
    }
    reached, asked = set(changed), {""}
    while fresh := {
        project.folder
        for project in detected.projects
        if project.folder not in asked and any(is_within(p, project.folder) for p in reached)
    }:
        asked |= fresh
        names = {name for p in detected.projects if p.folder in fresh for name in p.names if name}
        pattern = _naming({*names, *fresh, *map(posixpath.basename, fresh)})
        reached.update(search.files_matching(ctx.git, commit, pattern, _PROSE))
        reached.update(
            link
            for link, target in targets.items()
            if any(is_within(target, folder) or is_within(folder, target) for folder in fresh)
        )
    return reached


def _naming(names: Iterable[str]) -> str:
    """Matches a name as a path, an import or a requirement has it, but not as a word in a text."""
    escaped = (re.sub(r"[-_.]", "[-_.]", _SPECIAL.sub(r"\\\g<0>", name)) for name in sorted(names))
    name = f"({'|'.join(escaped)})"
    return "|".join(
        (
            rf"\.\./([^[:space:]]*/)?{name}([^[:alnum:]_-]|$)",
            rf"""["'`>:]{name}(["'`/<>=~!@.:[]| [<>=~!@])""",
            rf"(^|import |from |use |require )[[:space:]]*{name}([^[:alnum:]_-]|$)",
        )
    )
