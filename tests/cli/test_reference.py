"""`UPDATE_DOCS=1` rewrites the pages that are generated from the code."""

import os
import re
import tomllib

import typer.main

from planrun.cli.main import app
from planrun.config.settings import UserSettings
from planrun.engine.messages.phases import MOVES
from tests.support.machine import ROOT

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "client-vscode/README.md",
    *sorted(ROOT.glob("client-vscode/media/walkthrough/*.md")),
]
HELIX_TABLES = {"language-server", "editor"}
EXAMPLE = re.compile(r"(?ms)^(`{3,})([\w-]*)\n(.*?)^\1$")
PART_OF_A_PLAN = re.compile(r"(?m)^\s*(- \[.\]|#+ Task |todos:)")


def assert_generated(page, text):
    path, mark = ROOT / "docs" / page, "<!-- Generated: see tests/cli/test_reference.py -->\n"
    before, _, rest = path.read_text().partition(mark)
    old, _, after = rest.partition("<!-- End -->\n")
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(f"{before}{mark}{text}<!-- End -->\n{after}")
    else:
        assert old == text


def test_the_cli_reference_is_the_help():
    root = typer.main.get_command(app)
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
    schema = UserSettings.model_json_schema()
    names = [name for table in (schema, *schema["$defs"].values()) for name in table["properties"]]

    assert [name for name in names if not re.search(rf"`\[?{name}\b", page)] == []


def test_every_example_plan_and_setting_is_valid(project):
    pages = [*PAGES, ROOT / "server/planrun/workers/agents/templates/plan-techlead.md"]
    examples = [found for page in pages for found in EXAMPLE.findall(page.read_text())]
    plans = {f"{n}.md": text for n, (_, kind, text) in enumerate(examples) if kind == "markdown"}
    project.write({**plans, "planrun.toml": 'checks = ["true"]'})
    said = project.planrun("lint", *plans)

    assert len(plans) >= 3 and not re.search("warning|error", said), said
    unlinted = [text for _, kind, text in examples if kind != "markdown"]
    assert list(filter(PART_OF_A_PLAN.search, unlinted)) == []
    for settings in (tomllib.loads(text) for _, kind, text in examples if kind == "toml"):
        if HELIX_TABLES.isdisjoint(settings):
            UserSettings.model_validate(settings)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{page.name}: {name}#{anchor}"
