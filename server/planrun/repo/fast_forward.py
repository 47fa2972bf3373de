"""Fast-forwards the user's branch without disturbing anything of theirs."""

from collections.abc import Sequence

from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.repo import history, trees
from planrun.repo.checkout import Checkout
from planrun.repo.git import Git, GitError
from planrun.repo.snapshot import dirty_paths
from planrun.repo.trees import Blob


class InTheWay(PlanrunError):
    """Something of the user's keeps the work from landing. Nothing was changed."""


class OtherBranch(InTheWay):
    """The checkout is not on the branch that the run lands on."""


def require_branch(checkout: Checkout, branch: str) -> None:
    if operation := checkout.operation_under_way():
        raise InTheWay(f"A {operation} is under way in {checkout.root}. Finish or abort it.")
    if (current := checkout.branch()) != branch:
        where = f"branch {current}" if current else "a detached HEAD"
        raise OtherBranch(f"{checkout.root} is on {where}, not {branch}. Switch back to {branch}.")


def fast_forward(
    checkout: Checkout, tip: str, target: str, plan: str | None, sources: Sequence[str], under: str
) -> None:
    """Moves the checked-out branch from `tip` to `target`.

    `plan` is never written on disk, since an editor may hold it. `sources` are commits that were
    made from the checkout's own uncommitted files. Git refuses to pass over such a file unless the
    index has the target's version, so that is staged first.
    """
    git = Git(checkout.root)
    incoming = {change.path: change for change in trees.changes(git, tip, target)}
    saved = _versions(git, sources)
    staged: dict[str, Blob | None] = {}
    blocking = []
    for path in sorted({*dirty_paths(git), plan or ""} & incoming.keys()):
        wanted, versions = incoming[path].after, saved.get(path, [])
        left_alone = path == plan or wanted in versions
        if left_alone or _on_disk(git, path) in map(_id, (wanted, *versions)):
            staged[path] = wanted
        else:
            blocking.append(path)
    if blocking:
        shown = ", ".join(blocking[:8]) + (" and more" if len(blocking) > 8 else "")
        raise InTheWay(f"Your uncommitted changes to {shown} are in the way. Commit or move them.")
    index = _index(git) if staged else {}
    for path, wanted in staged.items():
        if (blob := index.get(path)) and blob not in (wanted, incoming[path].before):
            # The user staged a version that may exist nowhere else.
            history.keep(git, f"{under}/staged/{blob.id}", blob.id)
    _merge(git, target, staged, index)


def catch_up(checkout: Checkout, plan: str, sources: Sequence[str]) -> None:
    """Updates the files that a fast-forward passed over, where the run went on to change them."""
    git = Git(checkout.root)
    for path, versions in _versions(git, sources).items():
        landed = trees.blob_at(git, "HEAD", path)
        if path != plan and landed not in versions and _on_disk(git, path) in map(_id, versions):
            if landed:
                git("checkout-index", "--force", "--", path)
            else:
                (checkout.root / path).unlink()


def _versions(git: Git, sources: Sequence[str]) -> dict[str, list[Blob | None]]:
    """By path, each version of a file that the commits `sources` introduced."""
    versions: dict[str, list[Blob | None]] = {}
    for source in sources:
        for change in trees.changes(git, f"{source}^", source):
            versions.setdefault(change.path, []).append(change.after)
    return versions


def _id(blob: Blob | None) -> str | None:
    return blob.id if blob else None


def _merge(git: Git, target: str, staged: dict[str, Blob | None], index: dict[str, Blob]) -> None:
    try:
        trees.set_in_index(git, staged)
        fault_point("land:staged")
        options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--quiet")
        git.with_hooks()("merge", *options, target)
    except GitError as error:
        if history.resolve(git, "HEAD") == target:
            return
        if _index(git) != index:
            trees.set_in_index(git, {path: index.get(path) for path in staged})
        raise InTheWay(f"Git would not fast-forward: {error.said}\nMove that aside.") from None


def _index(git: Git) -> dict[str, Blob]:
    entries = (entry.partition("\t") for entry in git.paths("ls-files", "-z", "--stage"))
    return {path: Blob(*details.split()[:2]) for details, _, path in entries}


def _on_disk(git: Git, path: str) -> str | None:
    """The id that git would give the file as it is now. None if it is not there."""
    file = git.folder / path
    if file.is_symlink():
        return git("hash-object", "--stdin", stdin=bytes(file.readlink()))
    if file.is_dir():
        return history.resolve(Git(file), "HEAD")
    return git("hash-object", "--", path) if file.exists() else None
