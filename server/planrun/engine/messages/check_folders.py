"""The folder that a check works in. A command says that by beginning with `cd FOLDER &&`."""

import re
import shlex

_STARTS_WITH_CD = re.compile(r"""\s*cd +((?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+) *&&""")


def in_folder(folder: str, command: str) -> str:
    written = f"./{folder}" if folder.startswith("-") else folder
    return f"cd {shlex.quote(written)} && {command}" if folder else command


def folder_of(command: str) -> str:
    """The folder that a command begins by going to. Empty if it does not."""
    found = _STARTS_WITH_CD.match(command)
    return shlex.split(found[1])[0].removeprefix("./").rstrip("/") if found else ""


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")
