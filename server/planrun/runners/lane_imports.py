"""Has each Python of a check load `hooks/editable_installs.py`, through its environment alone."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from planrun.runners.wrappers import STARTS_PYTHON, wrap

_HOOK = Path(__file__).parent / "hooks" / "editable_installs.py"
_VERSIONED_PYTHONS = tuple(f"python3.{minor}" for minor in range(8, 17))
_SITECUSTOMIZE = """\
import sys
if sys.version_info >= (3, 8):
    from planrun_editable_installs import install
    install({checkouts!a}, {lane!a})
"""
# First, since Python runs only the first `sitecustomize` that it finds.
_FIRST_ON_PYTHONPATH = """\
case $PYTHONPATH: in
  "$here":*) ;;
  *) export PYTHONPATH="$here${PYTHONPATH:+:$PYTHONPATH}" ;;
esac"""


def environment(
    folder: Path, checkouts: Sequence[Path], lane: Path, env: Mapping[str, str]
) -> dict[str, str]:
    """What to add to `env`. Unlike a `Probe`'s, it stays for the processes that tests start."""
    told = {"checkouts": list(map(str, checkouts)), "lane": str(lane.resolve())}
    (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE.format(**told))
    (folder / "planrun_editable_installs.py").symlink_to(_HOOK)
    (folder / "bin").mkdir()
    for name in (*STARTS_PYTHON, *_VERSIONED_PYTHONS):
        wrap(folder, name, env, _FIRST_ON_PYTHONPATH)
    return {
        "PATH": f"{folder}/bin{os.pathsep}{env['PATH']}",
        "PYTHONPATH": os.pathsep.join(filter(None, (str(folder), env.get("PYTHONPATH")))),
    }
