"""Plans and lines that several test modules share."""

from tests.plan.helpers import md

CURSOR = md("""
    ---
    name: Dark mode
    overview: Add a dark theme.
    todos:
      - id: tokens
        content: "Define the tokens: all"
        status: completed
      - id: toggle
        content: >
          Add the
          toggle
        status: 'in_progress'
      - {id: docs, content: Describe it, status: pending, dependencies: []}
      - id: ship
        status: pending
        confirm: yes
        content: Ship it
        dependencies:
          - tokens
          - docs
    isProject: false
    ---
    Keep the contrast.
    - [ ] a wish
    """)
EXECPLAN = """
    # Cache the index

    ## Progress
    - [x] (2031-02-03 10:00Z) Measure the
          cold start
    - [ ] Add the cache

    ## Concrete Steps
    ### Task 1: Add the cache
    Edit the loader.

    ## Validation and Acceptance
    - [ ] It starts in a second
    """
SPECKIT = """
    # Tasks: Bookmarks

    ## Phase 1: Setup
    - [X] T001 Create the package
    - [ ] T002 [P] Configure lint in ruff.toml
    - [ ] **T003** [P] Add `ci/test.yml`

    ## Phase 2: Saving
    ### Tests for saving
    > They must fail before the code is written.
    - [ ] T004 [P] [US1] Cover saving in tests/test_save.py
    ### Code
    - [ ] T005 [P] [US1] Add the model in src/model.py
    - [ ] T005a [P] [US1] Add the store in src/store.py (depends on T005)
    - [ ] Tidy up
    - [ ] T006 Manual verification in a browser

    ## Notes
    - [P] tasks = separate files

    ## Validation Checklist
    - [ ] T001 is covered
    """
KIRO = """
    # Implementation Plan

    - [ ] 1. Storage
    - [-] 1.1 Add the table
      - Name it `notes`
      - _Requirements: 9.9_
    - [ ]* 1.2 Write property tests
    - [~] 1.3 Add the index

    - [ ] 2. Write tests for search
      - Cover accents
      - [ ] 2.1 Add search
        - [ ] by title

    - [ ] 3. Export
    - [ ]* 3.1 Add PDF

    - [ ] 4. Checkpoint - Ensure all tests pass
      - Ensure all tests pass, ask the user if questions arise.
    """
OPENSPEC = """
    ## 1. Backend
    - [x] 1.1 Add the flag
    - [ ] 1.2 Store it
      1. [ ] in the file
    ## 2. Acceptance
    - [ ] 2.1 Cover it
    ## 3. Manual testing
    - [ ] 3.1 Click it
    ## Wrap-up
    - [ ] Update the changelog
    """
SECTIONS = """
    ## Task 1: Café
    files: docs/my café.md
    check: `true`
    - [x] one
      - [ ] two
    ## Task 2: Ship
    dependsOn: []
    risk: high
    - [ ] three
    """
MARKDOWN = {
    "sections": md(SECTIONS),
    "checklist": "- [ ] Café\n  - confirm: yes\n  - [x] one\n- [ ] Ship\n",
    "speckit": md(SPECKIT),
    "kiro": md(KIRO),
    "openspec": md(OPENSPEC),
    "execplan": md(EXECPLAN),
}
LINES = [
    "", "", "# Title", "## Task 1: One", "### Task 2: Two 😀", "## Phase 1: P", "## Steps",
    "- [ ] open", "* [x] done", "1. [ ] first", "2. second", "- plain", "> - [ ] quoted", "-",
    "shell: `a`", "- check: `b`", "shell:", "risk: high", "dependsOn: [1]", "**Files:**",
    "confrim: yes", "Note: n", "words \ud800\u2028", "```", "~~~sh", "---", "===", "<!--", "-->",
    "<div>", "- [ ] T001 [P] a.py", "- [ ] T002 [P] a.py (depends on T001)", "- [ ] 1. Parent",
    "- [ ] 1.1 (P) Child", "- [ ]* 1.2 Extra", "- _Depends: 1_", "## 1. Group", "## Progress",
    "## Decision Log", "## Success Criteria", "## Changes", "### 1. One", "### 2. Two", "```md",
    "## Manual Verification", "- [ ] Task: T", "### US-001: S", "**Step 1: A**", "**Step 2: B**",
    "## Tasks\n```yaml\nTask 1: A\n[ ] Task 2: B\n```", "<task>\n<name>N</name>\n</task>",
    "| Task | Title | Done |\n|-|-|-|\n| T1 | One | [ ] |", "| T2 | Two | [x] |",
]  # fmt: skip
INDENTS = ["", "", "", "", "  ", "  ", "    ", "\t"]
