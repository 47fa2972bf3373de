"""Reads a plan from disk, and finds the documents that go with it."""

from pathlib import Path, PurePosixPath

from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.encoding import Encoding, NotText, decode
from planrun.plan.limits import MAX_PLAN_BYTES
from planrun.plan.model import Plan

_SPEC_DOCUMENTS = ("spec.md", "requirements.md", "design.md", "proposal.md")


class PlanHasErrors(PlanrunError):
    """The plan cannot run. `line` is that of its first error, counted from 1."""

    def __init__(self, plan: Plan, path: Path) -> None:
        errors = [f"{path.name}:{e.span.line + 1}: {e.message}" for e in plan.errors[:20]]
        super().__init__("\n".join(["The plan has errors. Mend them, then try again.", *errors]))
        self.path, self.line = path, plan.errors[0].span.line + 1


def plan_path(run: Run) -> Path:
    return Path(run.origin.home, run.origin.plan_outside or run.origin.plan)


def read_text(path: Path) -> tuple[str, Encoding]:
    if not path.is_file():
        what = "is a folder" if path.is_dir() else "does not exist"
        raise PlanrunError(f"{path} {what}. Give the path of a Markdown plan.")
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_PLAN_BYTES + 1))
    except OSError as error:
        raise PlanrunError(f"{path} cannot be read: {error.strerror}. Mend that first.") from None
    except NotText as error:
        raise PlanrunError(f"{path} cannot be read as a plan: {error}") from None


def title_of(plan: Plan, path: Path) -> str:
    return plan.title or path.stem


def require_no_errors(plan: Plan, path: Path) -> None:
    if plan.errors:
        raise PlanHasErrors(plan, path)


def spec_folder(root: Path, plan: str) -> str | None:
    """The folder of a plan that is one document of a specification."""
    path = PurePosixPath(plan)
    beside = any((root / path.parent / name).is_file() for name in _SPEC_DOCUMENTS)
    is_spec = beside and path.name.lower() == "tasks.md" and len(path.parts) > 1
    return str(path.parent) if is_spec else None


def spec_documents(root: Path, plan: str) -> list[str]:
    folder = spec_folder(root, plan)
    files = sorted((root / folder).rglob("*")) if folder else []
    names = (path.relative_to(root).as_posix() for path in files if path.is_file())
    return [name for name in names if name != plan][:50]
