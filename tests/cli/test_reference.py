"""`UPDATE_DOCS=1` rewrites the pages that are generated from the code."""

import os
import re

import typer.main

from planrun.cli.app import create_app
from planrun.config.settings import UserSettings
from planrun.engine.phases import MOVES
from planrun.plan.parse import parse
from tests.support.machine import ROOT


def assert_generated(page, text):
    path, mark = ROOT / "docs" / page, "<!-- Generated: see tests/cli/test_reference.py -->\n"
    before, _, rest = path.read_text().partition(mark)
    old, _, after = rest.partition("<!-- End -->\n")
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(f"{before}{mark}{text}<!-- End -->\n{after}")
    else:
        assert old == text


def test_the_cli_reference_is_the_help():
    root = typer.main.get_command(create_app())
    parent = root.make_context("planrun", [], resilient_parsing=True, terminal_width=96)
    sections = []
    for name, command in root.commands.items():
        context = command.make_context(name, [], parent=parent, resilient_parsing=True)
        sections.append(f"### {name}\n\n```text\n{command.get_help(context)}\n```\n")
    assert_generated("cli.md", "\n".join(sections))


def test_the_diagram_is_the_table_of_moves():
    given_up = {"skipped", "discarded"}
    arrows = [
        f"    {start} --> {end}\n"
        for start, ends in MOVES.items()
        for end in sorted(ends)
        if given_up.isdisjoint((start, end)) and start != end
    ]
    assert_generated("architecture.md", f"```mermaid\nstateDiagram-v2\n{''.join(arrows)}```\n")


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    names = [field.alias or name for name, field in UserSettings.model_fields.items()]

    assert [name for name in names if not re.search(rf"`\[?{name}\b", page)] == []


def test_the_readmes_plan_has_no_diagnostics():
    [plan] = re.findall(r"(?s)```markdown\n(.*?)```", (ROOT / "README.md").read_text())

    assert (len(parse(plan).tasks), parse(plan).diagnostics) == (2, ())
