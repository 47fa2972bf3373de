"""The command line and the sidebar find the same plans."""

import pytest

from planrun import service
from planrun.errors import PlanrunError
from tests.support.project import tasks

PLAN = tasks("shell: `true`")
OPENSPEC = "## 1. Build\n\n- [ ] 1.1 Write it\n- [ ] 1.2 Test it\n"
LIVE, CHAT = "openspec/changes/add-login/tasks.md", ".planrun/plans/chat.md"
ARCHIVED = "openspec/changes/archive/2026-01-01-add-logo/tasks.md"


def in_sidebar(folder, *, trusted=True):
    found = service.Catalogue().scan([folder], [], trusted=trusted)
    return sorted(path.relative_to(folder).as_posix() for path in found)


def test_show_takes_the_live_openspec_plan(project):
    project.commit({LIVE: OPENSPEC, ARCHIVED: OPENSPEC.replace("Write", "Draw")})
    assert "Write it" in project.planrun("show")
    assert "Write it" in project.planrun("show", cwd=(project.root / ARCHIVED).parent)


@pytest.mark.parametrize(
    ("files", "plan"),
    [
        ({LIVE: OPENSPEC, ARCHIVED: OPENSPEC}, LIVE),
        ({"PLAN.md": PLAN, "plans/completed/a.md": PLAN, "completed/b/PLAN.md": PLAN}, "PLAN.md"),
        ({"PLAN.md": PLAN, "out/PLAN.md": PLAN, ".gitignore": "out/\n"}, "PLAN.md"),
        ({"PLAN.md": PLAN, "plans/notes.md": "# No task\n"}, "PLAN.md"),
        (
            {"job.md": "- [ ] Do\n", "b.md": "- [ ] Do\n", "planrun.toml": 'plans = ["j*"]'},
            "job.md",
        ),
        ({CHAT: PLAN, ".planrun/plans/.gitignore": "*", ".planrun/teams/plan.md": PLAN}, CHAT),
    ],
)
def test_the_only_plan(project, files, plan):
    project.write({**files, "src/a.py": ""})
    assert in_sidebar(project.root) == [plan]
    for cwd in (project.root, project.root / "src"):
        assert service.find_plan(None, cwd) == project.root / plan


@pytest.mark.parametrize("place", ["archive/app", "completed"])
def test_only_folders_within_the_project_make_a_plan_archived(project, place):
    project.write({"PLAN.md": PLAN})
    root = project.scratch / place
    root.parent.mkdir(exist_ok=True)
    project.root.rename(root)
    assert (service.find_plan(None, root), in_sidebar(root)) == (root / "PLAN.md", ["PLAN.md"])


def test_a_checklist_or_another_repository_makes_no_plan_ambiguous(project):
    project.write({"PLAN.md": PLAN, CHAT: PLAN, "vendored/PLAN.md": PLAN})
    project.git("init", "-q", "vendored")
    assert in_sidebar(project.root) == [CHAT, "PLAN.md", "vendored/PLAN.md"]
    assert service.find_plan(None, project.root) == project.root / "PLAN.md"


def test_none_and_several_without_git(project):
    folder = project.out
    with pytest.raises(PlanrunError, match="No plan was found"):
        service.find_plan(None, folder)
    project.write({f"../out/{name}": PLAN for name in ("PLAN.md", "plans/a.md", "venv/PLAN.md")})
    with pytest.raises(service.Ambiguous) as several:
        service.find_plan(None, folder)
    assert several.value.choices == in_sidebar(folder) == ["PLAN.md", "plans/a.md"]


def test_an_untrusted_folder_is_searched_without_git(project, monkeypatch):
    project.write({LIVE: OPENSPEC, ARCHIVED: OPENSPEC})
    monkeypatch.setenv("GIT_TRACE", str(trace := project.out / "trace"))
    assert in_sidebar(project.root, trusted=False) == [LIVE] and not trace.exists()
    assert in_sidebar(project.root) == [LIVE] and trace.exists()
