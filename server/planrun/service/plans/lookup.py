"""Works out which plan, run or task a person means."""

from collections.abc import Sequence
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.service.repository import Repository, RunHandle


class Ambiguous(PlanrunError):
    """A front end that can ask may offer the choices instead of showing this."""

    def __init__(self, what: str, choices: Sequence[str]) -> None:
        super().__init__(f"There are several {what}. Name one:\n  " + "\n  ".join(choices))
        self.choices = choices


def find_run(name: str | None, cwd: Path) -> RunHandle:
    """By a plan's path or a run's id. With no name, the only unfinished run, or else the newest."""
    if name is None:
        repository = Repository.at(cwd)
        everything = repository.listed()
        unfinished = [listed for listed in everything if listed.ended_at is None]
        if len(unfinished) > 1:
            raise Ambiguous("runs", [shown(listed.plan, cwd) for listed in unfinished])
        if not everything:
            raise PlanrunError("There is no run here yet. Start one with `planrun run PLAN`.")
        return repository.run((unfinished or everything)[0].id)
    if handle := _run_by_id(name, cwd):
        return handle
    path = (cwd / name).resolve()
    repository = Repository.at(path)
    if handle := repository.unfinished(path):
        return handle
    # A plan that has been archived is still known by either path.
    before_archiving = path.parent.parent / path.name if path.parent.name == "completed" else path
    for listed in repository.listed(path) or repository.listed(before_archiving):
        return repository.run(listed.id)
    if path.exists():
        raise PlanrunError(f"{name} has no run yet. Start one with `planrun run {name}`.")
    raise PlanrunError(f"{name} is neither a plan nor a run's id. `planrun status` lists the runs.")


def unfinished_run(plan: Path) -> RunHandle | None:
    """None outside git as well."""
    repository = Repository.find(plan)
    return repository.unfinished(plan) if repository else None


def find_plan(name: str | None, cwd: Path) -> Path:
    if name is not None:
        handle = _run_by_id(name, cwd)
        return handle.plan if handle else (cwd / name).resolve()
    repository = Repository.find(cwd)
    unfinished = [r.plan for r in repository.listed() if r.ended_at is None] if repository else []
    found = unfinished or _plans_under(repository, cwd)
    if len(found) > 1:
        raise Ambiguous("plans", [shown(path, cwd) for path in found])
    if not found:
        raise PlanrunError("No plan was found here. Give the path of one.")
    return found[0]


def find_task_id(ids: Sequence[str], name: str) -> str | None:
    for matches in (
        [known for known in ids if known == name],
        [known for known in ids if known.lower() == name.lower()],
        [known for known in ids if name and known.lower().startswith(name.lower())],
    ):
        if len(matches) > 1:
            raise PlanrunError(
                f"`{name}` could be any of {', '.join(matches[:10])}. Give more of it."
            )
        if matches:
            return matches[0]
    return None


def no_such_task(ids: Sequence[str], name: str) -> PlanrunError:
    listed = ", ".join(ids[:20]) + (", ..." if len(ids) > 20 else "")
    return PlanrunError(f"There is no task `{name}`. The tasks are: {listed}.")


def shown(path: Path, cwd: Path) -> str:
    return str(path.relative_to(cwd) if path.is_relative_to(cwd) else path)


def _run_by_id(name: str, cwd: Path) -> RunHandle | None:
    repository = None if (cwd / name).is_file() else Repository.find(cwd)
    if repository and any(listed.id == name for listed in repository.listed()):
        return repository.run(name)
    return None


def _plans_under(repository: Repository | None, cwd: Path) -> list[Path]:
    # Imported here, since the parser and the settings take longer to load than `status` to run.
    from planrun.repo.git import Git
    from planrun.service.plans.lint import is_plan, read_plan

    if repository:
        root = repository.checkout.root
        names = Git(root).paths("ls-files", "-z", "-co", "--exclude-standard", "--", "*.md")
        candidates = [root / name for name in names]
    else:
        candidates = list(cwd.glob("*.md"))
    found = []
    for path in sorted(candidates):
        try:
            plan = read_plan(path)
        except PlanrunError:
            continue
        if plan.tasks and is_plan(plan, path) and path.parent.name != "completed":
            found.append(path.resolve())
    return found
