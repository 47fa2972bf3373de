"""Puts the briefing where an agent can read it, for as long as its turn lasts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from planrun.repo.files import prune, remove
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.workdirs.base import Workdir
from planrun.store.atomic_write import private_folder
from planrun.workers.agents.profiles import Agent
from planrun.workers.agents.prompt_parts.briefing import BRIEFING_FILES, FOLDER, IGNORE_FILE


def lay_out(workdir: Workdir, agent: Agent, briefing: Mapping[str, str]) -> Path | None:
    """Gives the folder that has the files, if that could not be the one that the prompt names.

    That one is in the working folder, since agents ask before they read anywhere else.
    """
    if not briefing:
        return None
    texts = {path: with_relative_paths(workdir, text) for path, text in briefing.items()}
    if (agent.profile is None or agent.profile.reads_ignored_files) and _is_ours(workdir):
        with suppress(OSError):
            _write(workdir.path / FOLDER, {IGNORE_FILE: "*", **texts})
            return None
    # One for each lane, and not for each attempt, as an agent may name it in its own preamble.
    ctx = workdir.ctx
    folder = private_folder(ctx.paths.run(ctx.run.origin.id) / f"briefing-{workdir.number}")
    _write(folder, texts)
    return folder


def clear_away(workdir: Workdir) -> None:
    if _is_ours(workdir):
        with suppress(OSError):
            for path in BRIEFING_FILES:
                remove(workdir.path / path)
            prune(workdir.path, BRIEFING_FILES)


def with_relative_paths(workdir: Workdir, text: str) -> str:
    """Paths into the user's checkout start with `.`, and so read the same in every lane."""
    if workdir.lane is None:
        return text
    pointed = point_at_lane(text, workdir.ctx.run.origin, workdir.path, shell=False)
    # Before a full stop, a bare dot would name the parent folder.
    pointed = pointed.replace(f"{workdir.path}.", "./.")
    return re.sub(rf"{re.escape(str(workdir.path))}(?![\w-])", ".", pointed)


def _is_ours(workdir: Workdir) -> bool:
    """A link on the way could lead a write anywhere."""
    return (workdir.path / FOLDER).resolve() == workdir.path.resolve() / FOLDER


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        file = folder / PurePosixPath(path).name
        remove(file)
        file.touch(0o600, exist_ok=False)
        file.write_text(f"{text}\n", encoding="utf-8", errors="replace")
