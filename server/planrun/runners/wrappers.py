"""Scripts that stand in front of a program on a check's PATH."""

import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

STARTS_PYTHON = ("python", "python3", "pytest", "coverage", "uv", "poetry")
# It leaves PATH first, since a version manager's shim would otherwise find it again.
_WRAPPER = """\
#!/bin/sh
here={folder}
case $PATH in *"$here/bin:"*) PATH=${{PATH%%"$here/bin:"*}}${{PATH#*"$here/bin:"}} ;; esac
{before}
exec {name} "$@"
"""


def wrap(folder: Path, name: str, env: Mapping[str, str], before: str) -> None:
    """Writes `folder/bin/name`, if there is such a program. In `before`, `$here` is `folder`."""
    if shutil.which(name, path=env["PATH"]):
        script = folder / "bin" / name
        script.write_text(
            _WRAPPER.format(folder=shlex.quote(str(folder)), before=before, name=name)
        )
        script.chmod(0o700)
