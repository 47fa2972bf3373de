"""Gives a worker the rule files and specs that only the user's checkout has."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from planrun.engine.rules.file_ownership import owns
from planrun.engine.state.run import Run
from planrun.repo import history, untracked
from planrun.repo.files import leads_out, remove, size_of
from planrun.repo.git import Git
from planrun.repo.lanes.lane_worktree import submodules
from planrun.runtime.documents import named
from planrun.runtime.documents.rule_files import rule_files
from planrun.runtime.documents.specs import is_products_own, secret_in, tasks_files
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start
from planrun.runtime.selection.leaks import Leaks
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.runtime.workdirs.lane_files import LaneFiles
from planrun.workers.agents.profiles import Profile
from planrun.workers.agents.prompts import documents_note

_LARGEST_BYTES = 10_000_000
_MOST_QUOTED = 60_000
_MOST_RULE_FILES = 100


@dataclass
class Documents:
    """What an agent should be told of."""

    rules: list[str] = field(default_factory=list)
    """The rule files in its working folder."""
    newer: dict[str, str] = field(default_factory=dict)
    """The user's text of each document whose committed version is in the working folder."""
    withheld: dict[str, str] = field(default_factory=dict)
    """Why each of these stayed in the checkout."""
    lent: dict[str, str] = field(default_factory=dict)
    """The text of the prose that it was lent, which its git ignores."""

    def note(self, run: Run, loaded: Collection[str], profile: Profile | None) -> str:
        """For the end of the prompt. `loaded` are the rule files that the agent finds by itself."""
        texts = self.newer | (self.lent if profile and not profile.reads_ignored_files else {})
        quoted, withheld, room = {}, dict(self.withheld), _MOST_QUOTED
        for path, text in texts.items():
            if len(text) <= room:
                quoted[path], room = text, room - len(text)
            elif path in self.newer:
                withheld[path] = "the user's uncommitted version is too long to quote"
        rules = [path for path in self.rules if path not in loaded and path not in quoted]
        return documents_note(run, rules, quoted, withheld)


def gather_documents(workdir: Workdir, *, for_agent: bool) -> Documents:
    """Lends a lane the documents that no commit holds. Shell steps get no rule files."""
    ctx, found = workdir.ctx, Documents()
    home, ignored = Git(Path(ctx.run.origin.home)), ignored_at_start(ctx)
    if isinstance(workdir, LaneWorkdir):
        rules = rule_files(home, ignored)[:_MOST_RULE_FILES] if for_agent else []
        lent = _lend(workdir.files, home.folder, _sort_out(ctx, home, rules, found))
        prose = (path for path in lent if path in rules or named.is_prose(path))
        found.lent = {path: named.text_of(workdir.path / path) for path in prose}
    if for_agent:
        paths = rule_files(workdir.git, ignored)[:_MOST_RULE_FILES]
        # CLAUDE.md is often a link to AGENTS.md.
        targets = {(workdir.path / path).resolve(): path for path in reversed(paths)}
        found.rules = [path for path in paths if path in targets.values()]
    return found


def _sort_out(ctx: EffectContext, home: Git, rules: list[str], found: Documents) -> list[str]:
    """Gives the documents to lend, and notes the others that differ from the run's in `found`."""
    run, root = ctx.run, home.folder
    tracked = cache(lambda: set(home.paths("ls-files", "-z")))
    edited = cache(lambda: set(home.paths("diff", "--name-only", "-z", "HEAD", "--")))
    others = {run.origin.plan, *tasks_files(run)}

    def is_uncommitted(path: str) -> bool:
        if path in others:
            return False
        return path not in tracked() or (path in edited() and not is_products_own(path))

    texts = {run.origin.plan: run.plan_text, **{p: named.text_of(root / p) for p in rules}}
    wanted = dict.fromkeys(filter(is_uncommitted, rules))
    for source, text in texts.items():
        wanted |= dict.fromkeys(named.named_documents(root, source, text, is_uncommitted))
    if not wanted:
        return []
    literal = [history.literal(path) for path in wanted]
    # What the run began with is its own to change or delete.
    at_start = set(home.paths("ls-tree", "-rz", "--name-only", run.snapshot, "--", *literal))
    unsaved = set(home.paths("diff", "--name-only", "-z", run.snapshot, "--", *literal))
    leaks, lent = Leaks(ctx, home, run.snapshot), []
    for path in wanted:
        if path in at_start and not (path in tracked() and path in unsaved):
            continue
        if why := _why_withheld(root, path, leaks):
            found.withheld[path] = why
        # No commit takes a file that is lent, so it must not be one that a task is to write.
        elif path not in at_start and (path in rules or not owns(list(others), path)):
            lent.append(path)
        elif path in rules or named.is_prose(path):
            found.newer[path] = named.text_of(root / path)
    return lent


def _why_withheld(root: Path, path: str, leaks: Leaks) -> str | None:
    file = (root / path).resolve()
    if file.suffix != Path(path).suffix and not named.is_prose(file.name):
        return "it is a link to a file that is no document"
    if size_of(file) > _LARGEST_BYTES or not os.access(file, os.R_OK):
        return "it is too large, or cannot be read"
    real = os.path.relpath(file, root.resolve())
    is_behind_a_link = real != path and not real.startswith("..")
    return secret_in(root, path, leaks) or (
        secret_in(root, real, leaks) if is_behind_a_link else None
    )


def _lend(files: LaneFiles, home: Path, paths: Iterable[str]) -> list[str]:
    """As with the setting `copy`, no commit takes them. The next setup of the lane removes them."""
    record, lent = files.record, []
    modules = {f"{path}/" for path in submodules(files.path).values()}
    for path in paths:
        target = files.path / path
        is_free = path in record.copied or not os.path.lexists(target)
        if is_free and not leads_out(files.path, path) and not untracked.is_under(path, modules):
            with suppress(NotADirectoryError, FileExistsError, FileNotFoundError):
                content = (home / path).read_bytes()
                target.parent.mkdir(parents=True, exist_ok=True)
                remove(target)
                target.write_bytes(content)
                lent.append(path)
    if lent:
        record.copied |= untracked.stamps(files.path, lent)
        files.lane.save()
        files.renew_private_git(files.git("rev-parse", "HEAD"))
    return lent
