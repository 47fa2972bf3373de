"""The rule files and specs that a worker needs reach it, committed or not."""

import pytest

from planrun.runtime.documents.named import named_documents
from tests.support.project import tasks

TOKEN = "ghp_" + "x7Kq2mZp9LwB4nRt6YvC1dHs8FgJ3aEu5oTi"
LOOK = 'grep -r "" . --exclude-dir=.git --exclude=PLAN.md > "$OUT/seen.$PLANRUN_ROLE"'


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("See [it](../docs/a.md#part).", "docs/a.md"),
        ("See [it][1].\n\n[1]: /docs/a.md 'Title'", "docs/a.md"),
        ("Follow docs/a.md.", "docs/a.md"),
        ("**Spec:** _docs/a.md_", "docs/a.md"),
        ("`docs/a.md:12-20`", "docs/a.md"),
        ("@docs/a.md", "docs/a.md"),
        ("#[[file:docs/a.md]]", "docs/a.md"),
        ("[[beside]]", "plans/beside.md"),
        ("`ROOT/docs/a.md`", "docs/a.md"),
        ("`docs/my spec.md`", "docs/my spec.md"),
        ("[it](../docs/my%20spec.md)", "docs/my spec.md"),
        ("All of `specs/x/`", "specs/x/api.yaml"),
        ("`openapi.yaml`", "openapi.yaml"),
        ("`app.py`, config.json, `.env`, requirements.txt, `docs/`, specs and ../../out.md", None),
        ("`node_modules/a/README.md`, https://example.com/docs/a.md, `a\0.md`", None),
    ],
)
def test_the_ways_of_naming_a_document(tmp_path, text, named):
    root = tmp_path / "root"
    names = """docs/a.md,docs/my spec.md,plans/beside.md,specs/x/api.yaml,specs/x/a.py,openapi.yaml
        app.py,config.json,.env,requirements.txt,../out.md,node_modules/a/README.md"""
    for name in names.replace("\n        ", ",").split(","):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    found = named_documents(root, "plans/p.md", text.replace("ROOT", str(root)), lambda _: True)
    assert found == ([named] if named else [])


def test_named_specs_are_saved_with_the_plan_and_nothing_else_is(project):
    project.commit({"docs/old.md": "committed\n", "app.py": "committed\n"})
    specs = {"docs/new.md": "See [more](more.md)\n", "docs/more.md": "m\n", "docs/old.md": "new\n"}
    others = ["app.py", "new.py", "README.md", "docs/unnamed.md", "docs/secrets.md"]
    project.write({**specs, **dict.fromkeys(others, "unfinished\n"), "docs/leak.md": TOKEN})
    project.agent(f"{LOOK}; echo done >> docs/more.md; touch made")
    named = "[it](docs/new.md), `docs/old.md`, docs/leak.md, docs/secrets.md, README.md, `app.py`"
    project.run(tasks(f"check: `test -f made`\n\nFollow {named} and `new.py`."))

    seen = project.lines_in("seen.developer")
    assert {"./docs/more.md:m", "./docs/old.md:new", "./app.py:committed"} <= set(seen)
    assert "unfinished" not in str(seen) and TOKEN not in str(seen) + project.prompt(1)
    assert "`docs/leak.md`: it holds" in project.prompt(1)
    changed = [project.git("show", "--format=", "--name-only", c).split() for c in ("@^", "@")]
    assert changed == [sorted(specs), ["PLAN.md", "docs/more.md", "made"]]
    assert project.read("docs/more.md") == "m\ndone\n"
    dirty = [line.split()[1] for line in project.git("status", "--porcelain").splitlines()]
    assert sorted(dirty) == sorted([*others, "docs/leak.md"])


def test_specs_that_may_not_be_committed_are_only_lent(project):
    project.commit({".gitignore": "PLAN.md\nnotes/\n", "docs/old.md": "committed\n"})
    project.write({"notes/a.md": "ignored\n", "b.md": "untracked\n", "docs/old.md": "Newer text\n"})
    project.agent(f"{LOOK}; git add -A; git commit -qm Mine; touch made")
    check = "test -f made && test ! -e notes/a.md && test ! -e b.md"
    plan = tasks(
        'shell: `cat notes/a.md b.md > "$OUT/shell"`', f"check: `{check}`\n\nSee docs/old.md."
    )
    project.write({"PLAN.md": plan})
    project.run()

    assert project.lines_in("shell") == ["ignored", "untracked"]
    assert {"./notes/a.md:ignored", "./b.md:untracked"} <= set(project.lines_in("seen.developer"))
    assert "Newer text" in project.prompt(2)
    assert project.git("ls-files").split() == [".gitignore", "README.md", "docs/old.md", "made"]
    assert project.git("show", "@:docs/old.md") == "committed"
    assert (project.ticks(), project.kept()) == ("xx", {})


def test_a_document_is_not_lent_from_among_secrets_or_to_a_task_that_writes_it(project):
    project.commit({".gitignore": "PLAN.md\nsecrets/\nnotes\n"})
    project.write({"secrets/prod.md": "tulip\n", "docs/guide.md": "A draft\n"})
    (project.root / "notes").symlink_to("secrets")
    project.agent("test ! -e notes/prod.md; mkdir docs; echo done > docs/guide.md")
    body = "files: `docs/**`\ncheck: `grep done docs/guide.md`\n\nSee docs/guide.md, notes/prod.md."
    project.write({"PLAN.md": tasks(body, settings={"land": "ask"})})
    project.run(code=None)

    assert project.states() == ["done"]
    assert "A draft" in project.prompt(1) and "`notes/prod.md`: a secret" in project.prompt(1)


def test_every_agent_is_pointed_at_the_rule_files_that_exist(project):
    committed = ["AGENTS.md", "GEMINI.md", "api/AGENTS.md", ".specify/memory/constitution.md"]
    own = ["CLAUDE.local.md", ".claude/rules/a/b.md", ".cursor/rules/c.mdc", ".kiro/steering/d.md"]
    project.commit({".gitignore": "*.local.md\n.cursor/\n", **dict.fromkeys(committed, "old\n")})
    project.write({**dict.fromkeys(own, "mine\n"), "AGENTS.md": "Newer text\n"})
    review = f'{LOOK}; report "{{\\"commit\\": \\"$PLANRUN_COMMIT\\"}}"'
    project.agent(f'{LOOK}; rm -f GEMINI.md; touch "made$PLANRUN_TASK"', review)
    project.run(tasks("check: `test -f made1`", "check: `test -f made2`"))

    assert all(f"`{name}`" in project.prompt(1) for name in (*committed, *own))
    assert "Newer text" in project.prompt(1) and "CLAUDE.md" not in project.prompt(1)
    for role in ("developer", "reviewer"):
        assert {f"./{name}:mine" for name in own} <= set(project.lines_in(f"seen.{role}"))
    # What an earlier task deleted does not come back from the checkout.
    assert "- `GEMINI.md`" not in project.prompt(2)
    assert not set(own) & set(project.git("ls-files").split())
    assert project.read("AGENTS.md") == "Newer text\n"
