"""Removes the bytecode that Python would run in place of a file's new text.

Python goes by a file's size and the second in which it was written, so it can miss a quick edit.
A lane loses all its caches before a check, but the checkout keeps the user's.
"""

from contextlib import suppress

from planrun.repo.git import Git


def remove_stale_bytecode(git: Git) -> None:
    sources = git.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py")
    for folder in {(git.folder / source).parent for source in sources}:
        for compiled in folder.glob("__pycache__/*.*.pyc"):
            source = folder / f"{compiled.name.partition('.')[0]}.py"
            with suppress(OSError):
                if 0 <= source.stat().st_mtime - compiled.stat().st_mtime < 1:
                    compiled.unlink()
