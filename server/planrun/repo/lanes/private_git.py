"""The git folder that a lane's commands see. It borrows the user's objects, and shares no more.

planrun writes it afresh with each checkout, and takes nothing from it on trust.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from planrun.repo import git_crypt, history, snapshot
from planrun.repo.checkout import STANDS_FOR
from planrun.repo.files import Skeleton, is_a_folder, move_out, reduce_to, remove
from planrun.repo.git import Git, GitError
from planrun.repo.lanes.config_copy import OuterConfig, Setting, config_file, settings_to_copy

NO_PUSH = "a-lane-cannot-push/"
"""Put before an address, it makes a path that leads nowhere, and says why in git's error."""

_COPIED_REFS = ("refs/heads", "refs/tags", "refs/remotes", "refs/replace")
_COPIED_SCOPES = ("local", "worktree")
_IDENTITY = re.compile(r"(user|author|committer|gpg)\.|commit\.gpgsign$|core\.sshcommand$")
"""Copied from any scope, for a command that drops the variable which names the global config."""
_NAMED_BY_PATH = ("objects", "lfs", "worktrees", "hooks", "planrun", "git-crypt")
"""The parts of the user's git folder that a lane's commands read."""
_FOLDERS: Skeleton = {
    "objects": {"info": {}, "pack": {}},
    "refs": {"heads": {}, "tags": {}},
    "info": {},
    "hooks": {},
}
_OUTLIVE_A_CHECKOUT = ("modules", "lfs")
"""Submodules that setup has cloned, and large files that it has fetched."""


class PrivateGit:
    def __init__(
        self, folder: Path, outer: OuterConfig, own: Git, own_git_dir: Path, shared_git_dir: Path
    ) -> None:
        """`own` is planrun's git for the lane. It uses `own_git_dir`, which no command sees."""
        self.folder, self._outer, self._own = folder, outer, own
        self._own_git_dir, self._shared = own_git_dir, shared_git_dir
        self._given_refs = folder.with_name(f"{folder.name}-refs")

    def rewrite(self, head: str, excluded: Iterable[str] = ()) -> None:
        """Gives it `head` and planrun's own index. Whatever else it held is deleted."""
        self.give_up()
        reduce_to(self.folder, _FOLDERS, _OUTLIVE_A_CHECKOUT)
        for source, name in (
            (self._shared, "shallow"),
            (self._shared, "info/attributes"),
            (self._shared, "info/exclude"),
            (self._own_git_dir, "info/sparse-checkout"),
            (self._own_git_dir, "index"),
        ):
            with suppress(FileNotFoundError):
                shutil.copy2(source / name, self.folder / name)
        git_crypt.link_keys(self._own_git_dir, self.folder)
        with (self.folder / "info/exclude").open("ab") as file:
            file.write(b"\n" + ignore_file(excluded))
        for path, text in (
            (self.folder / "objects/info/alternates", f"{self._shared / 'objects'}\n"),
            (self.folder / "config", self._config),
            (self.folder / STANDS_FOR, f"{self._own_git_dir}\n"),
            (self.folder / "packed-refs", self._refs),
            (self._given_refs, self._refs),
            (self.folder / "HEAD", f"{head}\n"),
        ):
            path.write_bytes(os.fsencode(text))
        self._outer.rewrite(self.settings)
        with self._next_dot_git() as dot_git:
            dot_git.write_bytes(os.fsencode(f"gitdir: {self.folder}\n"))

    def give_up(self) -> None:
        """HEAD goes first and comes last, so a kill leaves nothing that passes for a repository."""
        remove(self.folder / "HEAD")

    def copy_to(self, folder: Path) -> None:
        """Without its submodules. Moved part by part, a kill would leave neither half usable."""

        def ignore(within: str, names: list[str]) -> list[str]:
            sockets = [name for name in names if Path(within, name).is_socket()]
            return [*sockets, "modules"] if Path(within) == self.folder else sockets

        shutil.copytree(self.folder, folder, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        folder.chmod(0o700)

    def show_as_a_folder(self) -> None:
        """Until the next `rewrite`, the lane's `.git` is a link to it, so `.git/hooks` exists."""
        if (self._own.folder / ".git").is_file() or self.is_a_mount_point:
            with self._next_dot_git() as dot_git:
                dot_git.symlink_to(self.folder)

    def show_as_a_mount_point(self) -> list[Path]:
        """Until the next `rewrite`, the lane's `.git` is a folder, on which a sandbox mounts it.

        What it holds makes it work as this git too: at the checkout's path in the sandbox, and for
        a person outside. It gives the folders of the user's git that may be mounted inside it.
        """
        needed = [self._shared / name for name in _NAMED_BY_PATH if (self._shared / name).is_dir()]
        with self._next_dot_git() as dot_git:
            dot_git.mkdir()
            (dot_git / "commondir").write_bytes(os.fsencode(f"{self.folder}\n"))
            (dot_git / "HEAD").write_bytes(self._read("HEAD"))
            for name in ("index", STANDS_FOR):
                (dot_git / name).symlink_to(self.folder / name)
            for folder in needed:
                (dot_git / folder.name).mkdir()
        return needed

    @contextmanager
    def _next_dot_git(self) -> Iterator[Path]:
        """A path at which to make the lane's next `.git`, which then takes the old one's place.

        Half of a `.git` in the lane would, after a kill, pass for a repository of somebody's.
        """
        dot_git = self._own.folder / ".git"
        new, old = (self.folder.with_name(f"{self.folder.name}-{age}") for age in ("new", "old"))
        remove(new)
        remove(old)
        yield new
        if is_a_folder(dot_git):
            move_out(self._own.folder, [".git"], old)
        remove(dot_git)
        new.rename(dot_git)
        remove(old)

    @property
    def is_a_mount_point(self) -> bool:
        return (self._own.folder / ".git" / STANDS_FOR).is_symlink()

    def head_besides(self, base: str) -> str | None:
        """The commit at its HEAD, if a worker has moved that from `base`."""
        if self._read("HEAD") == f"{base}\n".encode():
            return None
        head = self._git and self._git.maybe("rev-parse", "-q", "--verify", "HEAD^{commit}")
        return head if head and head != base else None

    def detached_head_besides(self, base: str) -> str | None:
        """As `head_besides`, unless that is on a branch or in the middle of a rebase."""
        is_busy = any((self.folder / name).exists() for name in ("rebase-merge", "rebase-apply"))
        return (
            None if is_busy or self._read("HEAD").startswith(b"ref:") else self.head_besides(base)
        )

    def head_if_made_here(self) -> str | None:
        """Its detached HEAD, if that commit was made here. Runs no git, and writes nothing."""
        head, log = self._read("HEAD").strip(), self._read("logs/HEAD")
        made = re.findall(rb"(?m)^\w+ (\w+) .*\t(?:commit|cherry-pick|revert)\b", log)
        return head.decode() if head in made else None

    def switched_from(self) -> list[str]:
        """The commits that HEAD stood at each time that a worker switched branch."""
        return re.findall(r"(?m)^(\w+) .*\tcheckout: ", os.fsdecode(self._read("logs/HEAD")))

    def set_apart(self) -> list[str]:
        """In words: its stashes, new tags, worktrees, and commits that HEAD lacks."""
        if self._read("HEAD") and not self._read(STANDS_FOR):
            return ["a repository that was made anew"]
        given = self._given_refs.read_bytes() if self._given_refs.exists() else b""
        loose = any(names for _, _, names in os.walk(self.folder / "refs"))
        left, links = self.switched_from(), list(self.folder.glob("worktrees/*/gitdir"))
        if not (loose or left or links or self._read("packed-refs") != given) or not (
            git := self._git
        ):
            return []
        before = os.fsdecode(given).splitlines()
        known = "".join(f"^{line.split()[0]}\n" for line in before).encode()
        now = git("for-each-ref", "--format=%(objectname) %(refname)").splitlines()
        beyond = ("rev-list", "-1", "--ignore-missing", "--stdin")
        found = [f"the worktree {Path(os.fsdecode(link.read_bytes())).parent}" for link in links]
        for commit, _, ref in (line.partition(" ") for line in sorted(set(now) - set(before))):
            if ref == "refs/stash":
                found.append("a stash")
            elif ref.startswith("refs/tags/"):
                found.append(f"the tag {ref.removeprefix('refs/tags/')}")
            elif ref.startswith("refs/heads/"):
                name = f"commits on {ref.removeprefix('refs/heads/')}"
                found += [name] if git(*beyond, commit, "^HEAD", stdin=known) else []
        # A lane's HEAD is detached, so switching to a branch leaves its commits behind.
        if left and (commit := git(*beyond, *left, "--not", "HEAD", "--branches", stdin=known)):
            found.append(f"the commits up to {commit[:7]}")
        return found

    def fork_point(self, base: str, head: str) -> str | None:
        return self._git.maybe("merge-base", base, head) if self._git else None

    def written_since(self, base: str, head: str) -> history.Written:
        assert self._git
        return history.written_between(self._git, base, head)

    def export(self, base: str, head: str) -> None:
        """Copies the commits up to `head` into the user's repository."""
        assert self._git
        wanted = ("pack-objects", "--quiet", "--revs", "--local", "--stdout")
        pack = self._git.raw(*wanted, stdin=f"{head}\n^{base}\n".encode())
        self._own("unpack-objects", "-q", stdin=pack)

    def overlooked(self) -> list[str]:
        """The files that a worker has told its git not to look at."""
        given = self._own_git_dir / "index"
        if not (given.exists() and self._read("index") == given.read_bytes()) and self._git:
            # An index that is damaged hides nothing.
            with suppress(GitError):
                return snapshot.overlooked(self._git)
        return []

    def staged_besides(self, commit: str) -> list[str]:
        return snapshot.staged_besides(git, commit) if (git := self._git) else []

    @property
    def _git(self) -> Git | None:
        """Git in this folder, with none of the worker's settings. None if it is broken."""
        if not all(
            (self.folder / name).exists() for name in ("HEAD", "objects", "refs", STANDS_FOR)
        ):
            return None
        remove(self.folder / "config")  # It may have become a link to a file of the user's.
        (self.folder / "config").write_bytes(os.fsencode(self._config))
        return Git(self._own.folder, {**self._own.env, "GIT_DIR": str(self.folder)})

    def _read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError:
            return b""

    @cached_property
    def _refs(self) -> str:
        listing = self._own.raw("for-each-ref", "--format=%(objectname) %(refname)", *_COPIED_REFS)
        return os.fsdecode(listing)

    @cached_property
    def settings(self) -> list[Setting]:
        return settings_to_copy(self._own)

    @cached_property
    def _config(self) -> str:
        settings = [("core.repositoryformatversion", "1")]
        for scope, key, value in self.settings:
            if _IDENTITY.match(key) or scope in _COPIED_SCOPES:
                settings.append((key, value))
            if re.fullmatch(r"remote\..+\.url", key):
                settings.append((f"{key.removesuffix('url')}pushurl", NO_PUSH))
        settings += [("core.bare", "false"), ("gc.auto", "0"), ("maintenance.auto", "false")]
        settings.append(("core.logAllRefUpdates", "true"))
        settings.append((f"url.{NO_PUSH}.pushInsteadOf", ""))
        return config_file(settings)


def ignore_file(paths: Iterable[str]) -> bytes:
    """Ignore rules that match these paths and no others."""
    literal = (re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in paths if "\n" not in path)
    return os.fsencode("".join(f"/{path}\n" for path in literal))
