"""Plans, and a scripted team, that tests of several front ends share."""

from tests.support.project import tasks

SPECKIT = """\
# Tasks: Greeter

## Phase 1: Setup

- [ ] T001 Create the package in src/a.py
- [ ] T002 [P] Add the parser in src/b.py

## Phase 2: Core

- [ ] T003 [US1] Add the printer in src/c.py
"""
TEAM_PATH = "docs/plans/add-a-greeting.md"
TEAM_PLAN = tasks(
    "role: researcher\ndependsOn: []",
    "dependsOn: []\nfiles: greeting",
    "role: tester\ndependsOn: [1, 2]\ncheck: `sh tests/greets.sh`",
    "role: reviewer",
    title="Greeting",
)


def team(project, *drafts, settings=""):
    """The tech lead gives one draft for each attempt."""
    for number, draft in enumerate(drafts, 1):
        (project.out / f"draft-{number}").write_text(f"Here:\n\n````markdown\n{draft}````\n")
    project.agent(
        """case $PLANRUN_ROLE in
          pm) printf 'In: a greeting.\\n\\nOut: farewells.\\n' ;;
          techlead) cat "$OUT/draft-$PLANRUN_ATTEMPT" ;;
          developer) echo hello > greeting ;;
          tester) mkdir tests; echo 'grep hello greeting' > tests/greets.sh ;;
        esac""",
        settings=settings,
    )
