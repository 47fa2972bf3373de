"""Writes choices that last beyond a run into the settings files, keeping their comments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from planrun.config.layers import read_toml, toml_text, user_file
from planrun.config.offers.find import Offer
from planrun.repo.checkout import find_checkout
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import Paths


def keep_approval_mode(root: Path, mode: str) -> None:
    with _editing(user_file(), root) as settings:
        settings["approval"] = mode


def keep_allowed_command(root: Path, command: str) -> None:
    with _editing(user_file(), root) as settings:
        if command not in settings.setdefault("allow_exact", []):
            settings["allow_exact"].append(command)


def keep_for_sandbox(root: Path, lists: Mapping[str, Sequence[str]]) -> None:
    """Adds to the lists of the repository's `sandbox` table."""
    import tomlkit

    with _editing(user_file(), root) as settings:
        table = settings.setdefault("sandbox", tomlkit.table())
        for key, values in lists.items():
            if values:
                table[key] = list(dict.fromkeys([*table.get(key, []), *values]))


def keep_agent(file: Path, name: str) -> None:
    with _editing(file) as settings:
        settings["agent"] = name


def create_project_file(
    path: Path, agent: str | None, detected: Sequence[str], offers: Sequence[Offer]
) -> None:
    """It sets no check, since `checks` would switch their detection off."""
    agent_line = f"agent = {_quoted(agent)}" if agent else '# agent = "claude"'
    lines = ["# Does the tasks that have no `shell:` line. `planrun doctor` lists the choices."]
    lines += [agent_line, "", "# Each check must exit 0 before a task is ticked."]
    if detected:
        lines += ["# These are detected anew for each run. Setting `checks` would replace them."]
        lines += ["# checks = [", *(f"#   {_quoted(command)}," for command in detected), "# ]"]
    else:
        lines += ["# None was detected.", '# checks = ["make test"]']
    if offers:
        lines += ["", "# These are in your own files. Remove a `#`, and that one is a check too."]
        entries = (f"  # {_quoted(o.command)},  # {_quoted(o.source)[1:-1]}" for o in offers)
        lines += ["extra_checks = [", *entries, "]"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _quoted(text: str) -> str:
    """A TOML string on one line, with an escape for all that cannot be seen."""
    seen = (
        c if c.isprintable() else f"\\U{ord(c):08X}" for c in re.sub(r'["\\]', r"\\\g<0>", text)
    )
    return f'"{"".join(seen)}"'


@contextmanager
def _editing(file: Path, repository: Path | None = None) -> Iterator[Any]:
    """Gives the file's settings, or its table for one repository, and saves the changes."""
    import tomlkit  # Slow to load, and seldom needed.

    with Lock.take(private_folder(user_file().parent) / ".lock"):
        # Read strictly first, so that a broken file gets its usual error and is never overwritten.
        read_toml(file)
        settings: Any = (document := tomlkit.parse(toml_text(file)))
        if repository:
            tables = document.setdefault("repositories", tomlkit.table(is_super_table=True))
            settings = tables.setdefault(str(repository), tomlkit.table())
        yield settings
        # The user's own file may be in a repository of dotfiles, where planrun has no business.
        checkout = None if file == user_file() else find_checkout(file.parent)
        write_atomically(
            file.resolve(),  # Dotfiles are often links.
            tomlkit.dumps(document).encode(errors="replace"),
            scratch_folder=Paths(checkout.git_dir).root if checkout else None,
        )
