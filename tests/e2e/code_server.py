"""A code-server with a profile and an environment of its own. `vscode.py` drives its window."""

import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

TIMEOUT_S = 120
EXIT_GRACE_S = 5

_GET_CODE_SERVER = (
    "Install it with `micromamba create -p DIR -c conda-forge code-server=4.114`, "
    "and link DIR/bin/code-server into a folder on PATH."
)

SETTINGS: dict[str, object] = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    # The bundled extensions go by this setting, not by code-server's flag.
    "telemetry.telemetryLevel": "off",
    "files.hotExit": "off",
    # code-server turns it on, which hides every bug that needs a dirty buffer.
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
    # What a test types must be what arrives.
    "editor.quickSuggestions": {"other": "off", "comments": "off", "strings": "off"},
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    # The rest only spares the processor, which also has to draw the window.
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.folding": False,
    "editor.links": False,
    "editor.occurrencesHighlight": "off",
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
}

# Of the ninety that VS Code brings, those that touch a plan, a log, a diff or the colours.
_BUILT_IN = (
    *("markdown-basics", "markdown-language-features", "git", "git-base"),
    *("log", "diff", "theme-defaults", "theme-seti"),
)


class CodeServer:
    def __init__(
        self,
        scratch: Path,
        env: Mapping[str, str],
        *,
        trusted: bool,
        settings: Mapping[str, object],
        extensions: Path | None,
    ) -> None:
        # The launcher looks for its files beside the name that it was called by.
        self._launcher = Path(require(_GET_CODE_SERVER, "code-server")).resolve()
        self._scratch = scratch.resolve()
        self._extensions = extensions or self._scratch / "extensions"
        self._trusted = trusted
        self._settings = {**SETTINGS, **settings}
        self._env = {"HOME": str(self._scratch / "home"), **env, "EXTENSIONS_GALLERY": "{}"}
        # Without this, VS Code lets a login shell replace the environment that it was given.
        self._env["VSCODE_CLI"] = "1"
        folders = [str(self._scratch / "bin"), env.get("PATH", os.defpath)]
        self._env["PATH"] = os.pathsep.join(folders)
        self.log = self._scratch / "code-server.log"

    def install(self, vsix: Path) -> None:
        """A folder of extensions that was used before has it already."""
        user = self._scratch / "data" / "User"
        user.mkdir(parents=True, exist_ok=True)
        (user / "settings.json").write_text(json.dumps(self._settings, indent=2))
        Path(self._env["HOME"]).mkdir(parents=True, exist_ok=True)
        _link(self._scratch / "bin", self._launcher.parent, "node")
        if any(self._extensions.glob("planrun.*")):
            return
        result = subprocess.run(
            self._command("--install-extension", str(vsix.resolve())),
            env=self._env,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{vsix} did not install:\n{result.stdout}{result.stderr}")

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives its address."""
        process = subprocess.Popen(
            self._command(
                *("--bind-addr", "127.0.0.1:0", "--auth", "none"),
                *("--disable-telemetry", "--disable-update-check", "--disable-proxy"),
                "--disable-getting-started-override",
                *(["--disable-workspace-trust"] if self._trusted else []),
                *self._fewer_built_in(),
            ),
            cwd=self._scratch,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        try:
            address: Future[str] = Future()
            arguments = (process.stdout, self.log, address)
            threading.Thread(target=_follow_output, args=arguments, daemon=True).start()
            yield address.result(TIMEOUT_S)
        finally:
            _end_session(process)

    def _fewer_built_in(self) -> list[str]:
        """Starting them all only takes time, so a layout that is not known here keeps them."""
        prefix = self._launcher.parent.parent
        for home in (prefix / "share" / "code-server", prefix):
            if (shipped := home / "lib" / "vscode" / "extensions").is_dir():
                _link(self._scratch / "built-in", shipped, *_BUILT_IN)
                return ["--builtin-extensions-dir", str(self._scratch / "built-in")]
        return []

    def _command(self, *arguments: str) -> list[str]:
        arguments = (
            *("--config", str(self._scratch / "config.yaml")),
            *("--user-data-dir", str(self._scratch / "data")),
            *("--extensions-dir", str(self._extensions)),
            *arguments,
        )
        if re.search(r"\s", "".join(arguments)):
            raise ValueError("code-server's launcher splits its arguments: use paths with no space")
        return [str(self._launcher), *arguments]


def _link(folder: Path, source: Path, *names: str) -> None:
    folder.mkdir(exist_ok=True)
    for name in names:
        if (source / name).exists() and not (folder / name).exists():
            (folder / name).symlink_to(source / name)


def require(advice: str, *names: str) -> str:
    for name in names:
        if found := shutil.which(name):
            return found
    raise FileNotFoundError(f"{names[0]} is not on PATH, and the browser tests need it. {advice}")


def _follow_output(output: IO[str], log: Path, address: Future[str]) -> None:
    """Copy code-server's output to `log`, and announce the port that the system gave it."""
    with output, log.open("a", buffering=1) as file:
        for line in output:
            file.write(line)
            if not address.done() and (match := re.search(r"listening on (http://\S+)", line)):
                address.set_result(match[1])
    if not address.done():
        address.set_exception(RuntimeError(f"code-server exited:\n{log.read_text()}"))


def _end_session(leader: subprocess.Popen[str]) -> None:
    """End the processes of code-server's session. A detached controller has its own, and stays."""
    members = []
    for process in psutil.process_iter():
        with suppress(OSError):
            if os.getsid(process.pid) == leader.pid:
                members.append(process)
    for process in members:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(members, timeout=EXIT_GRACE_S)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    leader.wait()
