"""Which of the detected checks a change cannot affect, since it lies in other projects."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from planrun.config.projects.model import Detected
from planrun.engine.messages.check_folders import folder_of, is_within
from planrun.repo import search, trees
from planrun.runtime.effect_context import EffectContext

_PROSE = (":(exclude)*.md", ":(exclude)*.rst", ":(exclude)*.mdx")
_GIVES_ALIASES = re.compile(r"[tj]sconfig[^/]*\.json|[^/]*\.config\.[cm]?[jt]s|conftest\.py")
"""At the root, where they may give a project any other name for all the rest."""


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
    owners = detected.owners_of(changed)
    if not changed or "" in owners:
        return gone
    links = [path for path, mode in entries.items() if mode == trees.LINK]
    reached = _with_users(ctx, detected, commit, changed, links)
    if any(map(_GIVES_ALIASES.fullmatch, reached)):
        return gone

    def is_affected(folder: str) -> bool:
        is_inside = any(is_within(folder, owner) for owner in owners)
        return is_inside or any(is_within(path, folder) for path in reached)

    return [c for c, folder in folders.items() if c in gone or not is_affected(folder)]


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
    reached, asked = set(changed), set[str]()
    while fresh := _places_of(reached, detected) - asked:
        asked |= fresh
        projects = [project for project in detected.projects if project.folder in fresh]
        paths = {*fresh, *map(posixpath.basename, fresh)} - {""}
        names = {
            name for p in projects for name in (*p.names, posixpath.basename(p.folder)) if name
        }
        reached.update(search.files_matching(ctx.git, commit, _naming(paths, names), _PROSE))
        reached.update(
            link
            for link, target in targets.items()
            if any(is_within(target, place) or is_within(place, target) for place in fresh - {""})
        )
    return reached


def _places_of(paths: set[str], detected: Detected) -> set[str]:
    """The projects around them. A file in no inner one may be shared, so its top folder counts."""
    inner = [p.folder for p in detected.projects if p.folder]
    around = {path: [folder for folder in inner if is_within(path, folder)] for path in paths}
    return {f for path, found in around.items() for f in found or ("", path.partition("/")[0])}


def _naming(paths: set[str], names: set[str]) -> str:
    """Matches them as a path, an import or a requirement has them, but not as words in a text."""
    path, name, end = _any_of(paths), _any_of(names), "([^[:alnum:]_-]|$)"
    forms = [
        rf"(\.\./([^[:space:]]*/)?|(\$[[:alnum:]_]+|[)}}])/){path}{end}",
        rf"""["'](\./|<rootDir>/)?{path}/""",
        rf"(^|[[:space:]=(])(\./)?{path}/[[:alnum:]_.*]",
        rf"(cd|-C|--prefix|--cwd|--dir|--directory|--project)[ =]+(\./)?{path}{end}",
        rf"(import|from|use|require) +{_any_of(paths | names)}{end}",
    ]
    as_a_package = [rf"""["'`>:]{name}(["'`/<>=~!@.:[]| [<>=~!@])""", rf"^[[:space:]]*{name}{end}"]
    return "|".join((*forms, *(as_a_package if names else ())))


def _any_of(names: set[str]) -> str:
    escaped = (re.sub(r"[-_]|\\\.", "[-_.]", search.literally(name)) for name in sorted(names))
    return f"({'|'.join(escaped)})"
