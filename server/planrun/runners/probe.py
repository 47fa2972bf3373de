"""Asks a check's runners for their results, through its environment alone."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from planrun.runners import junit_xml
from planrun.runners.hooks.recorder import VARIABLE
from planrun.runners.results import Results, Status, worst_of
from planrun.runners.wrappers import STARTS_PYTHON, wrap

_HOOKS = Path(__file__).parent / "hooks"
_HAS_A_TEST_COMMAND = ("go", "cargo", "bun")
_SITECUSTOMIZE = """\
import sys
if sys.version_info >= (3, 8):
    from planrun_hooks.python_startup import install
    install()
"""
_RUN_HOOK = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from planrun_hooks.{} import main; sys.exit(main(sys.argv[2:]))"
)
# tox hides the environment from what it runs. Its files have three names for the base table.
_THROUGH_TOX = ";".join(
    f"{table}.pass_env+={name}"
    for table in ("testenv", "env_run_base", "tool.tox.env_run_base")
    for name in (VARIABLE, "PYTHONPATH", "CI")
)
# `bun run test` looks for `bun` again. The variable ends the round trip through a shim.
_STAY_FOR_SCRIPTS = """\
[ "$PLANRUN_BUN" = "$*" ] || {
  bun=$(command -v bun) && PLANRUN_BUN="$*" PATH="$here/bin:$PATH" exec "$bun" "$@"
}"""
_KEEP_PYTHONPATH = """\
case :$PYTHONPATH: in
  *:"$here":*) ;;
  *) export PYTHONPATH="$here${PYTHONPATH:+:$PYTHONPATH}" ;;
esac"""


@dataclass(frozen=True, slots=True)
class Orders:
    """What the hooks are to do beyond recording. A runner may run more than it is asked to."""

    files: tuple[str, ...] | None = None
    """Run only these test files."""
    tests: tuple[str, ...] | None = None
    """Of those files, run only these tests."""
    excused: tuple[str, ...] = ()
    """A runner exits 0 if no other test fails, so that the rest of the check still runs."""
    excuse_all: bool = False
    then_fail: bool = False
    """A runner that ran tests exits 1, so that the rest of the check is not run in vain."""
    quiet: bool = False
    """Nobody will read why a test failed."""
    may_be_empty: bool = False
    """A runner that finds no test exits 0."""


class Probe:
    """For one run of one check in `root`. `folder` is empty, and outside `root`."""

    def __init__(self, folder: Path, root: Path, orders: Orders) -> None:
        self._folder, self._root = folder, root
        self._xml_before = junit_xml.xml_files(root)
        told = {**asdict(orders), "root": str(root.resolve())}
        (folder / "orders.json").write_text(json.dumps(told))
        (folder / "planrun_hooks").symlink_to(_HOOKS)
        (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        (folder / "bin").mkdir()

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """What to add to `env`. Each hook takes it out again before any test runs."""
        folder = self._folder
        for name in STARTS_PYTHON:
            # `PYTHONPATH=src pytest` would lose the hooks.
            wrap(folder, name, env, _KEEP_PYTHONPATH)
        for name in _HAS_A_TEST_COMMAND:
            hook = shlex.join([sys.executable, "-ISu", "-Xutf8", "-c", _RUN_HOOK.format(name)])
            tests = f'[ "$1" != test ] || {{ shift; exec {hook} "$here" "$@"; }}'
            wrap(folder, name, env, f"{tests}\n{_STAY_FOR_SCRIPTS if name == 'bun' else ''}")
        preload = f"--require={json.dumps(f'{folder}/planrun_hooks/node/startup.cjs')}"
        return {
            VARIABLE: str(folder),
            "TOX_OVERRIDE": ";".join(filter(None, (env.get("TOX_OVERRIDE"), _THROUGH_TOX))),
            "PATH": f"{folder}/bin{os.pathsep}{env['PATH']}",
            "PYTHONPATH": os.pathsep.join(filter(None, (str(folder), env.get("PYTHONPATH")))),
            "NODE_OPTIONS": f"{preload} {env.get('NODE_OPTIONS', '')}".rstrip(),
        }

    def results(self) -> Results:
        sessions = [_read(path) for path in sorted(self._folder.glob("*.jsonl"))]
        if not sessions:
            return junit_xml.written_since(self._root, self._xml_before)
        return Results(
            worst_of(result for session in sessions for result in session.tests.items()),
            tuple(runner for session in sessions for runner in session.runners),
            any(session.cut_short for session in sessions),
            any(not session.tests for session in sessions),
        )


def _read(path: Path) -> Results:
    """Reads one session. A test that began and never ended has failed."""
    tests: dict[str, Status] = {}
    ended = False
    # What follows the last line break was cut off by a kill.
    for line in path.read_text(encoding="utf-8").split("\n")[:-1]:
        match json.loads(line):
            case [test, status]:
                tests[test] = "failed" if status == "running" else status
            case "end":
                ended = True
    return Results(tests, (path.stem.rpartition("-")[2],), cut_short=not ended)
