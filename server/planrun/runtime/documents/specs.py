"""Picks the uncommitted specs that are committed along with the plan that names them."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from planrun.engine.state.run import Run
from planrun.repo.git import Git
from planrun.runtime.documents.named import named_documents
from planrun.runtime.documents.rule_files import rule_files
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection import by_name
from planrun.runtime.selection.leaks import Leaks

_THE_PRODUCTS_OWN = re.compile(r"(?i)(readme|changelog|changes|history|news|contributing)\b.*")
_FOR_SECRETS = re.compile(r"(?i)(^|/)\.?(secrets?|credentials?|passwords?|tokens?|keys)(/|\.\w+$)")


def specs_to_commit(
    ctx: EffectContext, home: Git, changed: Collection[str], tracked: Collection[str]
) -> list[str]:
    """Those among the `changed` files of the checkout. None if the plan itself is not committed."""
    run = ctx.run
    if run.origin.plan_ignored or not changed:
        return []
    work = tasks_files(run)

    def is_a_spec(path: str) -> bool:
        is_products = path in tracked and is_products_own(path)
        return path in changed and path not in work and not is_products

    named = named_documents(home.folder, run.origin.plan, run.plan_text, is_a_spec)
    rules, leaks = rule_files(home) if named else [], Leaks(ctx, home, "HEAD")
    return [path for path in named if path not in rules and not secret_in(home.folder, path, leaks)]


def is_products_own(path: str) -> bool:
    """Whether edits to this tracked file are more likely unfinished work than a spec."""
    return _THE_PRODUCTS_OWN.fullmatch(PurePosixPath(path).name) is not None


def secret_in(root: Path, path: str, leaks: Leaks) -> str | None:
    """Why the document must stay in the checkout, if it must."""
    if _FOR_SECRETS.search(path):
        return "a secret, by its name"
    file = root / path
    return by_name.as_a_secret(path) or leaks.in_file(
        str(file.resolve()) if file.is_symlink() else path
    )


def tasks_files(run: Run) -> set[str]:
    """What the tasks are to write. The user's changes to those are unfinished work, and no spec."""
    return {str(PurePosixPath(path)) for task in run.tasks.values() for path in task.spec.files}
