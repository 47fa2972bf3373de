"""Records docs/images/demo.gif and vscode.png: `make recording`.

It is the packaged extension in real VS Code, running a plan of shell tasks.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.e2e.vscode import VSCode
from tests.e2e.vscode_views import Sidebar, run_panel
from tests.support.machine import ROOT, make_bin, make_environment, wait_for
from tests.support.project import Project, held_until

IMAGES = ROOT / "docs" / "images"
PLAN = """\
# Release a greeter

### Task 1: Write the greeter
shell: `echo 'echo Hello' > greet.sh`

- [ ] Add `greet.sh`

### Task 2: Test it
shell: `sh write-tests.sh`

- [ ] Add `test.sh`

### Task 3: Document it
dependsOn: [1]
confirm: after
shell: `echo 'Run greet.sh.' >> README.md`

- [ ] Say how to run it

### Task 4: Release 1.0
dependsOn: [2, 3]
shell: `echo 1.0 > VERSION`

- [ ] Write the version
"""
# Each task is held until its picture has been taken.
SCRIPTS = {
    "check.sh": f"case $PLANRUN_TASK in [14]) {held_until('task$PLANRUN_TASK')};; esac\n",
    "write-tests.sh": f"{held_until('task2')}; echo 'sh greet.sh' > test.sh\n",
}
SETTINGS = {
    "workbench.colorTheme": "Dark Modern",
    "git.decorations.enabled": False,
    "git.blame.statusBarItem.enabled": False,
    "editor.lineNumbers": "off",
    "editor.fontSize": 13,
    "window.commandCenter": False,
}


class Film:
    def __init__(self, code: VSCode) -> None:
        self._code = code
        self._frames: list[Image.Image] = []
        self._lengths_ms: list[int] = []

    def take(self, length_ms: int = 1800) -> Image.Image:
        # The views redraw at their own pace, and a picture should catch them agreeing.
        self._code.page.wait_for_timeout(1500)
        self._frames.append(Image.open(io.BytesIO(self._code.page.screenshot())).convert("RGB"))
        self._lengths_ms.append(length_ms)
        return self._frames[-1]

    def save(self, path: Path) -> None:
        first, *rest = (frame.quantize(128, Image.Quantize.FASTOCTREE) for frame in self._frames)
        first.save(path, save_all=True, append_images=rest, duration=self._lengths_ms, loop=0)


def perform(code: VSCode, project: Project) -> None:
    code.page.set_viewport_size({"width": 1360, "height": 720})
    code.open(project.root, "PLAN.md")
    film, sidebar = Film(code), Sidebar(code)
    code.wait_for_lens("Run plan")
    sidebar.show()
    code.run_command("planrun: Show Run Panel")
    panel = run_panel(code)
    panel.get_by_role("button", name="Run plan").hover()
    film.take()

    panel.get_by_role("button", name="Run plan").click()
    code.page.mouse.move(0, 0)
    project.begun("task1")
    sidebar.row("Plans", "verifying")
    film.take()
    project.release("task1")
    project.begun("task2")
    expect(panel.get_by_role("article")).to_contain_text("Task 3 needs approval")
    code.page.locator(".codelens-decoration", has_text="Approve").wait_for()
    sidebar.row("Plans", "needs approval")
    film.take(2600).save(IMAGES / "vscode.png", optimize=True)

    panel.get_by_role("article").get_by_role("button", name="Changes").click()
    approve = code.page.locator(".editor-actions").get_by_role("button", name="Approve")
    approve.hover()
    film.take(2600)
    approve.click()
    code.page.mouse.move(0, 0)
    project.release("task2")
    project.begun("task4")
    code.wait_for_marks(["done", "done", "done", "verifying"])
    code.wait_until_saved()
    sidebar.row("Plans", "verifying")
    film.take()
    project.release("task4")
    code.wait_for_status("completed · 4/4")
    wait_for(project.is_clean, "the plan is saved")
    code.page.locator(".view-line", has_text="Task 3").get_by_text("Document").hover()
    code.page.locator(".monaco-hover", has_text="Verified").wait_for()
    film.take(4000)
    film.save(IMAGES / "demo.gif")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="planrun-") as folder:
        scratch = Path(folder)
        project = Project(scratch, make_environment(scratch / "home", make_bin(scratch / "bin")))
        project.git("config", "user.name", "demo")
        project.commit({"PLAN.md": PLAN, **SCRIPTS})
        project.user_settings('checks = ["sh check.sh"]\n')
        vsix = ROOT / "dist" / "planrun.vsix"
        try:
            with VSCode(scratch / "vscode", vsix=vsix, env=project.env, settings=SETTINGS) as code:
                perform(code, project)
        finally:
            project.end_own_processes()


if __name__ == "__main__":
    main()
