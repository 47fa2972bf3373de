"""Fast-forwards the user's branch without disturbing anything of theirs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.repo import history, trees
from planrun.repo.checkout import Checkout
from planrun.repo.full_disk import full_disk
from planrun.repo.git import Git, GitError
from planrun.repo.landing.checkout_files import check_out_whole, id_on_disk, index_of, stamp_of
from planrun.repo.landing.cut_off import listed, take_back
from planrun.repo.landing.record import LandingRecord
from planrun.repo.snapshot import dirty_paths
from planrun.repo.trees import Blob


class InTheWay(PlanrunError):
    """Something keeps the work from landing. Nothing was changed."""


class OtherBranch(InTheWay):
    """The checkout is not on the branch that the run lands on."""


def require_branch(checkout: Checkout, branch: str) -> None:
    if operation := checkout.operation_under_way():
        raise InTheWay(f"A {operation} is under way in {checkout.root}. Finish or abort it.")
    if (current := checkout.branch()) != branch:
        where = f"branch {current}" if current else "a detached HEAD"
        raise OtherBranch(f"{checkout.root} is on {where}, not {branch}. Switch back to {branch}.")


def fast_forward(
    checkout: Checkout,
    tip: str,
    target: str,
    plan: str | None,
    sources: Sequence[str],
    *,
    keep_staged: Callable[[str, Blob], None],
    folder: Path,
) -> None:
    """Moves the checked-out branch from `tip` to `target`.

    `plan` is never written on disk, since an editor may hold it. `sources` are commits that were
    made from the checkout's own uncommitted files. Git refuses to pass over such a file unless the
    index has the target's version, so that is staged first. `keep_staged` is given each version
    in the index that this replaces. The record of the landing goes in `folder`.
    """
    git = Git(checkout.root)
    incoming = {change.path: change for change in trees.changes(git, tip, target)}
    saved = _versions(git, sources)
    staged: dict[str, Blob | None] = {}
    blocking = []
    for path in sorted({*dirty_paths(git), plan or ""} & incoming.keys()):
        wanted, versions = incoming[path].after, saved.get(path, [])
        left_alone = path == plan or wanted in versions
        if left_alone or id_on_disk(git, path) in map(_id, (wanted, *versions)):
            staged[path] = wanted
        else:
            blocking.append(path)
    if blocking:
        shown = listed(blocking)
        raise InTheWay(f"Your uncommitted changes to {shown} are in the way. Commit or move them.")
    index = index_of(git) if staged else {}
    for path, wanted in staged.items():
        if (blob := index.get(path)) and blob not in (wanted, incoming[path].before):
            # The user staged a version that may exist nowhere else.
            keep_staged(path, blob)
    stamps = {}
    for path, change in incoming.items():
        stamp = stamp_of(checkout.root, path)
        is_submodule = any(b and b.mode == trees.SUBMODULE for b in (change.before, change.after))
        is_ignored_file = stamp and not change.before
        if not (path in staged or is_submodule or is_ignored_file):
            stamps[path] = stamp
    record = LandingRecord(tip, target, stamps, {path: index.get(path) for path in staged})
    _merge(checkout, record, staged, folder)


def catch_up(checkout: Checkout, plan: str, sources: Sequence[str]) -> None:
    """Updates the files that a fast-forward passed over, where the run went on to change them."""
    git = Git(checkout.root)
    for path, versions in _versions(git, sources).items():
        landed = trees.blob_at(git, "HEAD", path)
        if path != plan and landed not in versions and id_on_disk(git, path) in map(_id, versions):
            if landed:
                check_out_whole(git, path)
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


def _merge(
    checkout: Checkout, record: LandingRecord, staged: dict[str, Blob | None], folder: Path
) -> None:
    git = Git(checkout.root)
    try:
        record.save(folder)
        trees.set_in_index(git, staged)
        fault_point("land:staged")
        options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--quiet")
        git.with_hooks()("merge", *options, record.target)
    except GitError as error:
        if history.resolve(git, "HEAD") != record.target:
            # Taking the files back frees space, so the cause is looked for first.
            cause = full_disk(checkout.root, checkout.git_dir) or _cause_of(error)
            take_back(checkout, folder, cause)
            raise InTheWay(cause) from None
    record.file_in(folder).unlink()


def _cause_of(error: GitError) -> str:
    import resource

    if error.said:
        return f"Git could not fast-forward: {error.said}\nMend that."
    if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
        return f"Git was killed, and files are limited to {limit} bytes. Raise `ulimit -f`."
    return "Git was killed before it had finished."
