"""Which repository a plan runs against: its own, or else the one in which the user works."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from planrun.advice import Advice
from planrun.errors import PlanrunError
from planrun.repo.checkout import Checkout, find_checkout
from planrun.repo.plan_location import is_dotfiles, is_in_an_agents_folder, own_checkout
from planrun.runtime.runs.repository import NotARepository, Repository

_folders: tuple[Path, ...] = ()
_chosen: dict[Path, Checkout] = {}
"""By plan: which of several repositories it goes with."""


class WhichRepository(PlanrunError):
    """A front end may offer `roots`, and pass the answer to `choose_repository`."""

    def __init__(self, plan: Path, roots: Sequence[Path]) -> None:
        super().__init__(
            f"{plan.name} is in no project's repository, and the workspace has several folders. "
            f"Run it, and choose its repository: {', '.join(map(str, roots))}."
        )
        self.roots = roots


def work_in(folders: Iterable[Path]) -> None:
    """Says where this process's user works: the working directory, or an editor's folders."""
    global _folders
    _folders = tuple(folders)
    _chosen.clear()


def behind_opened_folder(folder: Path) -> Path | None:
    """The same place in the user's checkout, if `folder` is in one that `open` gave them."""
    if "opened" not in folder.parts or (found := find_checkout(folder)) is None:
        return None
    with closing(Repository(found)) as repository:
        run_id = found.root.parent.parent.name
        is_opened = found.root.parent.parent == repository.paths.opened(run_id)
        if not (is_opened and any(listed.id == run_id for listed in repository.listed())):
            return None
        home = Path(repository.run(run_id).state.origin.home)
    same = home / folder.relative_to(found.root)
    return next((each for each in (same, home) if each.is_dir()), None)


def choose_repository(plan: Path, folder: Path) -> None:
    """Has a plan with no repository of its own go with that of `folder`, until a run says else."""
    if (found := find_checkout(folder)) and not is_dotfiles(found, plan):
        _chosen[plan] = found


def checkout_for(plan: Path) -> Checkout | None:
    """As `repository_for`, as far as that is known without a journal."""
    if known := own_checkout(plan) or _chosen.get(plan):
        return known
    found = _at_hand(plan, _folders)
    return found[0] if _is_evident(plan, found, _folders) else None


def repository_for(plan: Path, cwd: Path | None = None, *, afresh: bool = False) -> Repository:
    """`cwd` stands in for the folders of `work_in`. `afresh` ignores an earlier choice."""
    if own := own_checkout(plan):
        return Repository(own)
    folders = (cwd,) if cwd else _folders
    found = _at_hand(plan, folders)
    # The first release ran any plan against the repository around it.
    if (around := find_checkout(plan)) and _with_a_run([around], plan, unfinished=True):
        return Repository(around)
    if not _is_evident(plan, found, folders):
        with_runs = _with_a_run(found, plan, unfinished=True) or _with_a_run(found, plan)
        if len(with_runs) == 1:
            _chosen[plan] = with_runs[0]
        elif afresh:
            _chosen.pop(plan, None)
        if plan not in _chosen:
            roots = [each.root for each in found]
            raise WhichRepository(plan, roots) if found else _no_repository(plan, folders)
    return Repository(_chosen.get(plan) or found[0])


def find_repository(plan: Path) -> Repository | None:
    with suppress(PlanrunError):
        return repository_for(plan)
    return None


def is_outside(plan: Path, roots: Iterable[Path]) -> bool:
    """Whether it is in none of these checkouts, and belongs to no other."""
    return not any(map(plan.is_relative_to, roots)) and own_checkout(plan) is None


def _at_hand(plan: Path, folders: Sequence[Path]) -> list[Checkout]:
    found = dict.fromkeys(filter(None, (find_checkout(folder.resolve()) for folder in folders)))
    # Whoever works in their dotfiles may keep a plan for those there.
    if (around := find_checkout(plan)) and around in found and not is_in_an_agents_folder(plan):
        return [around]
    return [each for each in found if each != around and not is_dotfiles(each, plan)]


def _is_evident(plan: Path, found: Sequence[Checkout], folders: Sequence[Path]) -> bool:
    """A plan in a project that has no git yet is not evidently for the project beside it."""
    if len(found) != 1:
        return False
    return plan.is_relative_to(found[0].root) or not _lies_in_a_project(plan, folders)


def _with_a_run(
    checkouts: Sequence[Checkout], plan: Path, *, unfinished: bool = False
) -> list[Checkout]:
    # All worktrees of a repository share its journal.
    shared = len({each.git_dir for each in checkouts}) < len(checkouts)

    def has_one(checkout: Checkout) -> bool:
        with closing(Repository(checkout)) as repository:
            runs = (run for run in repository.listed(plan) if not (unfinished and run.ended_at))
            root = str(checkout.root)
            return any(not shared or repository.run(r.id).state.origin.home == root for r in runs)

    return list(filter(has_one, checkouts))


def _lies_in_a_project(plan: Path, folders: Sequence[Path]) -> bool:
    """Whether one of the folders holds the plan, and may be a project."""
    general = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve(), Path("/tmp").resolve())
    holders = (folder for folder in map(Path.resolve, folders) if plan.is_relative_to(folder))
    return not is_in_an_agents_folder(plan) and any(
        folder.name != "plans" and not any(each.is_relative_to(folder) for each in general)
        for folder in holders
    )


def _no_repository(plan: Path, folders: Sequence[Path]) -> PlanrunError:
    if _lies_in_a_project(plan, folders) and not find_checkout(plan):
        return NotARepository(plan, is_a_plan=True)
    return PlanrunError(f"{plan} is in no project's git repository. {Advice.RUN_IN_THE_PROJECT}")
