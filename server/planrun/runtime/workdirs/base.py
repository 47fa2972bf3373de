"""Where commands run: a lane, or the user's checkout."""

import json
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from planrun.config.detect.checks import detect_checks
from planrun.engine.messages.effects import Review
from planrun.engine.messages.phases import Stage
from planrun.repo import snapshot, trees
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.workers.process.environment import with_own_packages
from planrun.workers.process.handle import Command


class Workdir(ABC):
    def __init__(self, ctx: EffectContext, path: Path, number: int) -> None:
        self.ctx, self.path, self.number = ctx, path, number
        self.git = Git(path)

    @property
    @abstractmethod
    def base_environment(self) -> dict[str, str]: ...

    @abstractmethod
    def contents(self, base: str, leave: Collection[str] = ()) -> snapshot.Contents: ...

    @abstractmethod
    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Git]:
        """Shows `commit` to a hook as changes that are about to be committed on `parent`."""

    @abstractmethod
    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        """Clears what a check leaves behind, and lists the tracked files that it changed."""

    @property
    def shows_only_the_commit(self) -> bool:
        """Whether a pass here says something of the commit alone."""
        return True

    def detect_checks(self) -> tuple[str, ...]:
        return detect_checks(self.path) if self.ctx.run.policy.checks is None else ()

    def environment(self) -> dict[str, str]:
        run, task, effect = self.ctx.run, self.ctx.task, self.ctx.effect
        if isinstance(effect, Review):
            tries = len(task.refused_reviews) if task else run.review_by(effect.reviewer).tries
            name, role, attempt = task.spec.id if task else effect.reviewer, "reviewer", tries + 1
        elif task:
            name, role, attempt = task.spec.id, task.role, task.attempts
        else:
            name, role, attempt = "finish" if run.stage is Stage.WORK else "start", "check", 1
        return {
            **with_own_packages(self.base_environment, self.path),
            "PLANRUN_RUN": run.origin.id,
            "PLANRUN_TASK": name,
            "PLANRUN_ROLE": role,
            "PLANRUN_ATTEMPT": str(attempt),
            "PLANRUN_LANE": str(self.number),
        }

    def shell(self, script: str, timeout_s: float | None, **env: str) -> Command:
        """With `-e`, a block of several lines fails when any of them does."""
        shell = shutil.which("bash") or "/bin/sh"
        return Command((shell, "-ec", script), self.path, {**self.environment(), **env}, timeout_s)

    def digests(self, paths: Iterable[str]) -> dict[str, str]:
        """Empty for what is not a file."""
        files = {path: self.path / path for path in paths}
        return {
            p: sha256(f.read_bytes()).hexdigest() if f.is_file() else "" for p, f in files.items()
        }

    def set_aside(self, paths: Collection[str], into: Path) -> None:
        for path in paths:
            target = into / path
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.path / path, target)


class CheckoutWorkdir(Workdir):
    """The user may be working here too, so nothing is reset and nothing is deleted."""

    def __init__(self, ctx: EffectContext) -> None:
        super().__init__(ctx, ctx.checkout.root, 0)

    @property
    def base_environment(self) -> dict[str, str]:
        return dict(os.environ)

    def contents(self, base: str, leave: Collection[str] = ()) -> snapshot.Contents:
        own_git_dir = self.ctx.checkout.own_git_dir
        return snapshot.contents(
            self.git, own_git_dir, base, {*leave, *self._litter(), self.ctx.run.origin.plan}
        )

    def shows(self, commit: str) -> bool:
        return self.contents(commit).tree == trees.tree_of(self.git, commit)

    @contextmanager
    def staged(self, commit: str, parent: str) -> Iterator[Git]:
        with trees.scratch_index(self.git) as (scratch, _):
            scratch("read-tree", commit)
            yield scratch

    @contextmanager
    def kept_clean(self, commit: str) -> Iterator[list[str]]:
        before, changed = self.contents(commit).tree, list[str]()
        yield changed
        differences = trees.changes(self.git, before, self.contents(commit).tree)
        changed += [change.path for change in differences if change.before]
        new = [change.path for change in differences if not change.before]
        if self.ctx.run.origin.in_place:
            # The next task needs a clean tree. They may be the user's, so the run says where.
            self.set_aside(new, self.ctx.paths.set_aside(self.ctx.run.origin.id) / uuid4().hex[:6])
        elif new:
            self._litter_list.write_text(json.dumps([*self._litter(), *new]))

    @property
    def _litter_list(self) -> Path:
        """What appeared during this task's checks, which its next attempt must not commit."""
        key = self.ctx.task.key if self.ctx.task else ""
        name = sha256(key.encode(errors="replace")).hexdigest()[:12]
        return self.ctx.paths.run(self.ctx.run.origin.id) / f"litter-{name}.json"

    def _litter(self) -> list[str]:
        return list(json.loads(self._litter_list.read_text())) if self._litter_list.exists() else []
