"""Finds the paths in a text that lead into the user's checkout, and points them at a lane."""

import os
import re
import shlex
from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.values import Origin
from planrun.repo.git import Git
from planrun.workers.real_paths import RealPaths, is_within
from planrun.workers.shell.shell_syntax import is_quoted

# After a separator, an option such as `-I`, the `:-` of a default or a URL's scheme.
_START = re.compile(
    r"""(?:^|:/{2,3}|:-|(?<!\w)-[A-Za-z]|[\s=:,;(<>|&`\[{@])(?:\\?["'])*(?=/(?!/)|[~$])"""
)
_PIECE = re.compile(r"""\$(\w+)|\$[{(](\w+)[})]|(\\?["'])|\\?([\w-]+|.)""")
_NAME_GOES_ON = re.compile(r"""["']*(?:[\w+@~%-]|\.+[\w-]|\\ )""")
_LONGEST_PATH = 1024
BUILT = {"build", "dist", "out", "target"}
_INSTALLED = {"node_modules", "site-packages"}


class Mention(NamedTuple):
    """A path into the checkout. `start` and `end` span the part of it that leads there."""

    start: int
    end: int
    in_lane: str
    """What stands for that part in the lane."""
    root: Path
    relative: Path
    """As much of the path as exists in the checkout, from `root`."""

    @property
    def is_users_own(self) -> bool:
        """Whether no commit could hold it, as with credentials or a virtualenv. Runs git.

        What was built in the checkout is ignored too, but it is the checkout's code.
        """
        parts = self.relative.parts
        if not parts or (BUILT.intersection(parts) and _INSTALLED.isdisjoint(parts)):
            return False
        if parts[0] == ".git":
            return True
        # Git refuses a path that goes on beyond a symbolic link.
        links = (each for each in self.relative.parents[::-1] if (self.root / each).is_symlink())
        asked = f"./{next(links, self.relative)}"
        return Git(self.root).maybe("check-ignore", "--quiet", asked) is not None


def point_at_lane(text: str, origin: Origin, lane: Path, *, shell: bool = True) -> str:
    """`text`, with each path into the user's checkout leading to the same place in `lane`.

    A path stays if git ignores it and the lane lacks it. `shell=False` is for prose and for a
    variable's value, in which the lane's path is not to be quoted.
    """
    pieces, copied_to = list[str](), 0
    for found in mentions(text, origin, lane, ChainMap({"PWD": str(lane)}, os.environ)):
        if not os.path.lexists(lane / found.relative) and found.is_users_own:
            continue
        path = found.in_lane
        if shell and not is_quoted(text, found.start):
            path = shlex.quote(path)
        # A quote that opens or closes within the path has its partner outside.
        quotes = "".join(each[3] or "" for each in _PIECE.finditer(text, found.start, found.end))
        pieces += text[copied_to : found.start], path, quotes.replace('""', "").replace("''", "")
        copied_to = found.end
    return "".join(pieces) + text[copied_to:]


def checkouts(origin: Origin) -> list[Path]:
    """The longer path comes first, since one worktree may be inside the other."""
    return list(map(Path, _roots(origin, RealPaths())))


def _roots(origin: Origin, real_path: RealPaths) -> list[str]:
    return sorted({real_path(origin.home), real_path(origin.checkout)}, key=len, reverse=True)


def mentions(text: str, origin: Origin, lane: Path, env: Mapping[str, str]) -> Iterator[Mention]:
    """The file system decides what a path is, so every spelling and symbolic link counts."""
    starts = [found.end() for found in _START.finditer(text)]
    real_path, read_to = RealPaths(), 0
    roots = _roots(origin, real_path) if starts else []
    if "$" in text:
        assigned = re.findall(r"\b(\w+)(?:=| in\b)", text)
        env = {name: value for name, value in env.items() if name not in assigned}
    for start in starts:
        if start >= read_to and (found := _mention_at(text, start, roots, lane, env, real_path)):
            read_to = found.end
            yield found


def _mention_at(
    text: str,
    start: int,
    roots: list[str],
    lane: Path,
    env: Mapping[str, str],
    real_path: RealPaths,
) -> Mention | None:
    found, entered_by, end, real_lane = None, "", start, real_path(lane)
    for end, path in _existing_paths(text, start, env):
        real = real_path(path)
        if real == real_lane:
            return None
        goes_deeper = path.startswith(f"{entered_by}/") and not path.endswith("/..")
        if found and goes_deeper and real not in roots:
            beyond = os.path.relpath(path, entered_by)
            relative = (Path(found.in_lane) / beyond).relative_to(lane)
            found = found._replace(relative=relative)
        elif root := next((each for each in roots if is_within(real, each)), None):
            relative, entered_by = Path(real).relative_to(root), path
            found = Mention(start, end, str(lane / relative), Path(root), relative)
        else:
            found = None
    if found and Path.home().resolve().is_relative_to(found.root):
        # Most of a home folder is no part of its repository.
        is_whole = not text[end:].lstrip("\"'").startswith("/")
        return found if is_whole and os.path.lexists(lane / found.relative) else None
    return found


def _existing_paths(text: str, start: int, env: Mapping[str, str]) -> Iterator[tuple[int, str]]:
    """Each path that can be read from `start` and exists, with its end. The shortest is first."""
    path = ""
    for piece in _PIECE.finditer(text, start):
        variable, literal = piece[1] or piece[2], piece[4] or ""
        if variable and variable not in env:
            return
        if literal == "/" and path and not os.path.isdir(path):
            return
        is_home = literal == "~" and not path
        path += str(Path.home()) if is_home else env[variable] if variable else literal
        if not path.startswith("/") or len(path) > _LONGEST_PATH:
            return
        is_a_name = not piece[3] and not path.endswith(("/", "/."))
        if is_a_name and not _NAME_GOES_ON.match(text, piece.end()) and os.path.lexists(path):
            yield piece.end(), path
        if text.startswith("\n", piece.end()):
            return
