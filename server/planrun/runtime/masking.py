"""Keeps a run's secrets out of all that leaves its private transcripts."""

import dataclasses
import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from planrun.config.copied_files import files_to_copy
from planrun.engine.state.run import Run
from planrun.runtime import stored_settings
from planrun.secrets.file_names import is_secret_by_name
from planrun.secrets.fingerprints import Fingerprints
from planrun.secrets.scanner import Scanner
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.paths import Paths

Value = TypeVar("Value")

_OF_A_REPORT = (
    "summary",
    "deviation",
    "evidence",
    "problem",
    "fix",
    "question",
    "options",
    "reply",
)
PROSE = frozenset({*_OF_A_REPORT, "reason", "detail", "output", "text"})
"""The fields of outcomes and notices that hold what an agent or a command said."""
_MOST_FILES = 200


def scanner_for(run: Run, paths: Paths, without: Collection[Path] = ()) -> Scanner:
    """Knows this process's variables, and the secret files that the run's workers can read."""
    files = (path for path in _secret_files(run, paths) if path not in without)
    return Scanner(os.environ, islice(files, _MOST_FILES))


def mask(run: Run, scanner: Scanner, text: str) -> str:
    """Masks the secrets in `text`, but not what the run commits in the plan in any case."""
    return scanner.mask(text, public="" if run.origin.plan_ignored else run.plan_text)


def note_environment(paths: Paths, run_id: str) -> None:
    """Lets a reader of the run's transcripts mask this process's secrets, which it may not have."""
    before = fingerprints(paths, run_id)
    if (after := before.adding(Scanner(os.environ, ()).values)) != before:
        private_folder(paths.run(run_id))
        write_atomically(paths.fingerprints(run_id), msgspec.json.encode(after))


def fingerprints(paths: Paths, run_id: str) -> Fingerprints:
    """Of the secrets in every environment that the run's commands have had."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(paths.fingerprints(run_id).read_bytes(), type=Fingerprints)
    return Fingerprints()


def _secret_files(run: Run, paths: Paths) -> Iterator[Path]:
    home, name = Path(run.origin.home), run.origin.id
    with suppress(OSError):
        copied = list(files_to_copy(home, stored_settings.load(run.settings).copy_files))
        yield from (path for path in copied if not path.is_dir())
        nearby = [path for folder in (home, *copied) for path in folder.glob("*")]
        if paths.ignored_list(name).exists():
            nearby += (home / path for path in json.loads(paths.ignored_list(name).read_text()))
        for folder in (paths.kept(name), paths.set_aside(name)):
            nearby += (*folder.glob("*/*"), *folder.glob("*/*/*"))
        yield from (path for path in dict.fromkeys(nearby) if is_secret_by_name(path.name))


def masked(value: Value, masker: Callable[[str], str], fields: Collection[str] | None) -> Value:
    """A copy of `value` with `masker` applied to the texts in `fields`. None stands for all."""

    def walk(part: Any, name: str) -> Any:
        if type(part) is str:
            return masker(part) if part and (fields is None or name in fields) else part
        if isinstance(part, Struct):
            inner = {each: walk(getattr(part, each), each) for each in part.__struct_fields__}
            return structs.replace(part, **inner)
        if dataclasses.is_dataclass(part) and not isinstance(part, type):
            names = (field.name for field in dataclasses.fields(part) if field.init)
            return dataclasses.replace(part, **{n: walk(getattr(part, n), n) for n in names})
        if isinstance(part, tuple) and hasattr(part, "_fields"):
            return type(part)(*map(walk, part, part._fields))
        if isinstance(part, tuple):
            return tuple(walk(each, name) for each in part)
        if isinstance(part, dict):
            return {key: walk(each, name) for key, each in part.items()}
        return part

    result: Value = walk(value, "")
    return result
