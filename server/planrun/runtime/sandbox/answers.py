"""Keeps the user's answer to a question about the sandbox, for one repository."""

import os
from pathlib import Path

from planrun.engine.messages.values import CheckResult
from planrun.runtime import settings_files


def keep_answer(root: Path, failed: CheckResult, choice: str) -> None:
    assert failed.refused
    if choice == "unconfine":
        settings_files.keep_for_sandbox(root, {"unconfined": [failed.confined_as]})
    elif choice == "grant":
        for path in failed.refused.write:
            # Only what exists can be granted, and one that is missing would be made as a folder.
            if not path.endswith("/") and not os.path.exists(path):
                Path(path).touch()
        lists = {"write": failed.refused.write, "read": failed.refused.read}
        settings_files.keep_for_sandbox(root, lists)
