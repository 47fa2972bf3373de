"""Headless Neovim, set up with nothing but the lines in the manual."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.machine import ROOT, wait_for
from tests.support.project import held_until, tasks

# Stands in for the person: picks from a menu, and remembers what was echoed.
WATCHER = """
echoed = {}
local echo = vim.api.nvim_echo
vim.api.nvim_echo = function(chunks, ...)
  table.insert(echoed, chunks[1][1])
  return echo(chunks, ...)
end
vim.ui.select = function(items, options, choose)
  for _, item in ipairs(items) do
    if options.format_item(item):gsub(" %[planrun%]$", "") == wanted then
      picked = true
      return choose(item)
    end
  end
  picked = false
end
"""


class Neovim:
    def __init__(self, project, program, socket):
        self._remote = lambda *arguments: project.sh(program, "--server", socket, *arguments).stdout

    def lua(self, expression):
        quoted = expression.replace("'", "''")
        return json.loads(self._remote("--remote-expr", f"json_encode(luaeval('{quoted}'))"))

    def press(self, keys):
        self._remote("--remote-send", keys)

    def pick(self, title, keys, on):
        """Opens a menu with `keys` on the line that has `on`, until it offers `title`."""

        def offered():
            self.press(f":lua wanted, picked = '{title}', nil<CR>gg/{on}<CR>{keys}")
            wait_for(lambda: self.lua("picked ~= nil"), "a menu opens")
            return self.lua("picked")

        wait_for(offered, f"{on} offers {title}")

    def until(self, expression, text):
        wait_for(lambda: text in json.dumps(self.lua(expression), ensure_ascii=False), text)

    def ticks(self):
        return "".join(line[3] for line in self.lua("vim.fn.getline(1, '$')") if "- [" in line)


@pytest.fixture
def start_neovim(project):
    program = shutil.which("nvim") or pytest.fail("nvim is not on PATH. Install Neovim 0.12.")
    manual = (ROOT / "docs/other-editors.md").read_text()
    documented = "".join(re.findall(r"```lua\n(.*?)```", manual, re.S))
    project.write({"../init.lua": documented + WATCHER})
    started = []

    def start(name):
        # A socket's path must be short, and that of a test's own folder is not.
        socket = Path(folder, "socket")
        command = [program, "--headless", "-n", "-u", "../init.lua", "--listen", socket, name]
        started.append(
            subprocess.Popen(command, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL)
        )
        wait_for(socket.exists, "Neovim listens")
        return Neovim(project, program, socket)

    with tempfile.TemporaryDirectory() as folder:
        yield start
        for process in started:
            process.kill()
            process.wait()


def test_a_plan_runs_through_a_gate(project, start_neovim):
    plan = tasks(
        f"shell: `{held_until('first')}`", "shell: `false`", "confirm: yes\nshell: `touch shipped`"
    )
    project.commit({"PLAN.md": plan.replace("Do part 1", "Do párt 😀")}, "Add the plan")
    neovim = start_neovim("PLAN.md")
    hints = "vim.lsp.inlay_hint.get({bufnr = 0})"
    neovim.until("vim.lsp.codelens.get({bufnr = 0})", "Run plan")

    neovim.pick("Run plan", "gra", on="# Plan")
    project.begun("first")
    neovim.until(hints, "running")
    neovim.until("echoed", "0/3 Task 1")
    neovim.pick("Skip", "grx", on="Task 2")
    neovim.until(hints, "skipped")
    neovim.press("ggA, typed meanwhile<Esc>")
    project.release("first")

    neovim.until("echoed", "Task 3")
    neovim.until("vim.diagnostic.get(0)", "It asks for confirmation")
    wait_for(lambda: neovim.ticks() == "x  ", "the first tick")
    assert not (project.root / "shipped").exists()
    neovim.press("gg/### Task 1<CR>:Planrun comment Say more<CR>")
    wait_for(lambda: [each.text for each in project.view().comments] == ["Say more"], "a comment")
    neovim.pick("Withdraw comment 1", "gra", on="# Plan")
    wait_for(lambda: not project.view().comments, "it is withdrawn")
    neovim.pick("Approve", "gra", on="### Task 3")
    project.until("completed_with_findings")
    wait_for(lambda: neovim.ticks() == "x x", "the last tick")
    assert (project.root / "shipped").exists()

    neovim.press("gg/### Task 3<CR>K")
    floats = "vim.fn.getbufline(vim.fn.winbufnr(vim.fn.winnr('$')), 1, '$')"
    neovim.until(floats, "**Verified** at commit")
    neovim.press(":write<CR>")
    wait_for(lambda: project.ticks() == "x x", "the plan is saved")
    assert project.read().startswith("# Plan, typed meanwhile\n")
