"""Packs the loose objects of some commits, so that git stores a file's versions as deltas.

`git gc` and `git repack` work on the whole repository: they take as long as its history is, and
rewrite the user's packs. Here an object is deleted only once a new pack holds it.
"""

from collections.abc import Iterator
from pathlib import Path

from planrun.flush import flush_path
from planrun.repo.files import size_of
from planrun.repo.git import Git

_PREFIX = "planrun"
"""It tells planrun's packs from the user's. Git reads a pack of any name."""
_MOST_LOOSE_BYTES = 64_000_000
"""Bounds the time that one packing takes. What does not fit is left to `git gc`."""
_FULL_PACK_BYTES = 8_000_000
"""A smaller pack is merged into the next, so that packs do not pile up."""
_FEW_WHOLE_COPIES = ("--delta-base-offset", "--depth=250", "--threads=1")
"""Each chain of deltas begins with a whole copy, and each thread would begin a chain of its own."""
_PARTS = (".pack", ".rev", ".idx")
"""In the order of deletion. Git ignores an index that has lost its pack."""


def is_allowed(git: Git) -> bool:
    """False if the user has told git not to pack by itself, or never to delete an object."""

    def setting(name: str, kind: str) -> str:
        listed = git.maybe("config", "--show-scope", f"--type={kind}", "--get-all", name) or ""
        values = [line.partition("\t") for line in listed.splitlines()]
        # `Git` passes a `gc.auto` of its own.
        return next((value for scope, _, value in reversed(values) if scope != "command"), "")

    return (
        int(setting("gc.auto", "int") or 1) > 0
        and setting("maintenance.auto", "bool") != "false"
        and setting("extensions.preciousObjects", "bool") != "true"
    )


def pack(git: Git, git_dir: Path, *revisions: str) -> None:
    """`revisions` are arguments of `git rev-list`. Only one call may run in a repository."""
    folder = git_dir / "objects" / "pack"
    merged, held = _small_packs(folder), set[bytes]()
    for index in (index for index in merged if index.with_suffix(".pack").exists()):
        listing = git.raw("show-index", stdin=index.read_bytes())
        held.update(line.split()[1] for line in listing.splitlines())
    if not (named := list(_with_paths(git, folder.parent, revisions, held))):
        return
    asked = b"".join(line + b"\n" for line in (*named, *sorted(held)))
    write = ("pack-objects", "--quiet", *_FEW_WHOLE_COPIES, str(folder / _PREFIX))
    written = {f"{_PREFIX}-{name}.idx" for name in git(*write, stdin=asked).split()}
    flush_path(folder)
    # Asked again, since the user's git may have come to rely on one meanwhile.
    for index in set(merged).intersection(_small_packs(folder)):
        for part in () if index.name in written else _PARTS:
            index.with_suffix(part).unlink(missing_ok=True)
    # `git prune-packed` also removes emptied folders, which fails a git that is writing in one.
    for line in named:
        _loose_file(folder.parent, line).unlink(missing_ok=True)


def _loose_file(objects: Path, line: bytes) -> Path:
    name = line.partition(b" ")[0].decode()
    return objects / name[:2] / name[2:]


def _with_paths(
    git: Git, objects: Path, revisions: tuple[str, ...], held: set[bytes]
) -> Iterator[bytes]:
    """The objects that are loose or in `held`. By its path, git finds a file's other versions."""
    # Without `--missing`, a partial clone downloads what it has left out.
    listing = git.raw("rev-list", "--objects", "--missing=allow-any", *revisions, "--")
    room = _MOST_LOOSE_BYTES
    for line in listing.split(b"\n")[:-1]:
        if line.partition(b" ")[0] in held:
            yield line
        elif 0 < (size := size_of(_loose_file(objects, line))) <= room:
            room -= size
            yield line


def _small_packs(folder: Path) -> list[Path]:
    """The indexes of planrun's own, less those that a `.keep` or a multi-pack index names."""
    named = b""
    for file in (*folder.glob("multi-pack-index"), *folder.glob("multi-pack-index.d/*.midx")):
        with file.open("rb") as opened:
            # The names of its packs come first.
            named += opened.read(1_000_000)
    return [
        index
        for index in folder.glob(f"{_PREFIX}-*.idx")
        if size_of(index.with_suffix(".pack")) < _FULL_PACK_BYTES
        if not index.with_suffix(".keep").exists() and index.name.encode() not in named
    ]
