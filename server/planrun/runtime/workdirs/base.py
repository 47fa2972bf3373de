"""The interface of a working folder, and what lanes and the user's checkout share."""

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from planrun.config.projects.model import Detected
from planrun.engine.messages import effects as fx
from planrun.engine.messages.check_folders import folder_of
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult, SavedWork
from planrun.engine.state.run import TaskRun
from planrun.repo import history
from planrun.repo.git import Git
from planrun.repo.lanes.lane_worktree import LaneTree
from planrun.runtime.detection import detect
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.rules import Selection
from planrun.workers.process.environment import with_own_packages
from planrun.workers.process.handle import Command
from planrun.workers.shell.strict_shell import strict


@dataclass(frozen=True, slots=True)
class AttemptStart:
    """How the folder stood before a worker ran. It is stored, for the next controller."""

    base: str
    conflicts: Sequence[str] = ()
    theirs: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file that the user had changed in the checkout."""
    packages: str | None = None
    """The fingerprint of the lane's installed packages."""
    untracked: Mapping[str, str] | None = None
    """The untracked files in the checkout with their stamps, or those in a lane's submodules."""


class Staged(NamedTuple):
    """A commit's changes, as a hook is shown them."""

    env: Mapping[str, str]
    restaged: Callable[[], list[str]]
    """Gives the paths that hooks have staged anew."""


class Workdir(ABC):
    """Where one effect runs its commands. `choose.py` picks the implementation."""

    def __init__(self, ctx: EffectContext, path: Path, number: int) -> None:
        self.ctx, self.path, self.number = ctx, path, number
        self.failed_setup: list[CheckResult] = []
        """The setup commands that have just failed here, and that no test needs."""

    @property
    @abstractmethod
    def git(self) -> Git:
        """planrun's own git here, whatever a worker has done to the one that it sees."""

    @property
    @abstractmethod
    def base_environment(self) -> dict[str, str]:
        """The user's environment, as commands in this folder should see it."""

    @abstractmethod
    def snapshot(self, base: str, leave: Collection[str] = ()) -> Selection:
        """Stores the files here, with the paths in `leave` as the commit `base` has them."""

    # A worker's attempt.

    def sole_writer(self, *, resuming: bool) -> AbstractContextManager[object]:
        """Keeps other runs' workers out. `resuming`: this run's worker is here already."""
        return nullcontext()

    @abstractmethod
    def begin_attempt(self, task: TaskRun, onto: str) -> AttemptStart | fx.Blocked:
        """Makes the folder ready for the task's worker, on top of the commit `onto`."""

    @abstractmethod
    def save_work(self, task: TaskRun, like: SavedWork) -> tuple[SavedWork, Selection]:
        """Commits the files here under a ref. `like` gives the other fields of the result."""

    @abstractmethod
    def objection(self, start: AttemptStart, saved: SavedWork) -> str:
        """Why the attempt must fail whatever its checks would say. Empty if nothing is wrong."""

    @abstractmethod
    def end_attempt(self, task: TaskRun, start: AttemptStart, found: Selection, saved: str) -> None:
        """Keeps what the commit `saved` lacks, and tidies up."""

    def agents_environment(self) -> dict[str, str]:
        return self.environment()

    # A candidate's hooks and checks.

    @abstractmethod
    def update_work(self, task: TaskRun, work: SavedWork, onto: str) -> SavedWork:
        """The task's work as the checks here will see it, with all that `onto` has."""

    @abstractmethod
    def prepare(self, commit: str, *, keep_outputs: bool = True) -> CheckResult | None:
        """Makes the folder ready to check `commit`. Gives the setup command that failed, if any.

        `keep_outputs` keeps the uncommitted files that the run's shell steps have built.
        """

    def name_missing_packages(self, task: TaskRun) -> None:  # noqa: B027
        """In a prepared folder, names what the task's worker installed and setup does not."""

    @abstractmethod
    def staged(self, commit: str, parent: str) -> AbstractContextManager[Staged]:
        """Shows `commit` to a hook as changes that are about to be committed on `parent`."""

    @abstractmethod
    def make_head(self, commit: str) -> bool:
        """Checks `commit` out in a prepared folder, if HEAD may move here. Says whether it did."""

    @abstractmethod
    def kept_clean(self, commit: str) -> AbstractContextManager[list[str]]:
        """Clears what a check leaves behind, and lists the tracked files that it changed."""

    @property
    def shows_only_the_commit(self) -> bool:
        """Whether a check that passes here has seen the commit and nothing else."""
        return True

    def detect(self) -> Detected:
        """The projects that the folder shows."""
        return detect(self.path)

    @property
    def inner_packages(self) -> list[Path]:
        """The package folders of the projects below the root."""
        return []

    # Commands.

    @property
    def lane(self) -> LaneTree | None:
        return None

    def environment(self, folder: str = "") -> dict[str, str]:
        """For a command that works in `folder`."""
        run, task, effect = self.ctx.run, self.ctx.task, self.ctx.effect
        if isinstance(effect, fx.Review):
            tries = len(task.refused_reviews) if task else run.review_by(effect.reviewer).tries
            name, role, attempt = task.spec.id if task else effect.reviewer, "reviewer", tries + 1
        elif task:
            name, role, attempt = task.spec.id, task.role, task.attempts
        else:
            name, role, attempt = "finish" if run.stage is Stage.WORK else "start", "check", 1
        return {
            **with_own_packages(self.base_environment, self.path, folder, self.inner_packages),
            "PLANRUN_RUN": run.origin.id,
            "PLANRUN_TASK": name,
            "PLANRUN_ROLE": role,
            "PLANRUN_ATTEMPT": str(attempt),
            "PLANRUN_LANE": str(self.number),
        }

    def shell(self, script: str, timeout_s: float | None, **env: str) -> Command:
        """A block of several commands fails when any of them does."""
        bash = shutil.which("bash")
        argv = (bash or "/bin/sh", "-ec", strict(script, bash=bool(bash)))
        env = self.environment(folder_of(script)) | env
        return Command(argv, self.path, env, timeout_s, shown=script, one_stream=True)


def keep_tree(ctx: EffectContext, task: TaskRun, tree: str, like: SavedWork) -> SavedWork:
    """Commits `tree` on the parent of `like`, which also gives the other fields of the result."""
    message = f"Work on task {task.spec.id}, attempt {task.attempts}\n"
    commit = history.commit_tree(ctx.git, tree, message, like.parent, sign=False)
    ref = ctx.keep(f"work/{attempt_name(task)}-{commit[:8]}", commit)
    return replace(like, commit=commit, ref=ref)


def attempt_name(task: TaskRun) -> str:
    """The task's id and attempt, in a form that is valid in a ref."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", task.spec.id).strip("-")[:40]
    return f"{name or 'task'}.{task.attempts}"


def hidden_change(paths: Sequence[str]) -> str:
    """Why an attempt fails that changed these files, and told git to overlook them."""
    if not paths:
        return ""
    return (
        f"It changed {', '.join(paths[:8])}, and hid that from git with `skip-worktree` or "
        "`assume-unchanged`. Checks may rely only on what is committed: undo the change, or "
        "leave it for git to see."
    )
