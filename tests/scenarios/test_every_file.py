"""Whatever a worker leaves is committed, or kept and named, or a package or cache."""

import random

import pytest

from planrun.runtime.runs.repository import Repository
from tests.support.made_up import GITHUB_TOKEN
from tests.support.project import tasks

FOLDERS = ["src", "lib", "venv", "build", "a b", "é", "-x", ":y", "[z]*", "gen", "copied", "web"]
NAMES = ["a.py", ".env", ".env.example", "x.log", "x.pyc", "x.tmp", "id_rsa", "new\nline", "git~1"]
DISPOSABLE = ["env/pyvenv.cfg", "env/lib/x.py", "__pycache__/x.pyc", "c/CACHEDIR.TAG", "c/d/x"]
RULES = ["lib/", "*.tmp", "build", "!x.log", "/a.py", "*", "!*.py", "gen/", ".gitignore"]
_DELIVER = """
cp -R "$OUT/$PLANRUN_TASK/." .
find . -name nested -prune | while read -r mark; do git init -q "$(dirname "$mark")"; done
"""


def draw_files(draw, task):
    """By path, contents that no other file has."""
    files = {}
    for number in range(25):
        folder = "".join(f"{draw.choice(FOLDERS)}/" for _ in range(draw.randrange(4)))
        content = f"# {task}.{number}\n"
        if (kind := draw.random()) < 0.1:
            files[f"{folder}.gitignore"] = content + "\n".join(draw.sample(RULES, 2))
        elif kind < 0.15 and folder:
            files[f"{folder}nested"] = content
        else:
            files[folder + draw.choice(NAMES)] = content + GITHUB_TOKEN * (kind > 0.9)
    return files


@pytest.mark.parametrize("seed", range(6))
def test_each_file_is_accounted_for(project, seed):
    draw, by_agent = random.Random(seed), seed % 2 == 0
    project.commit({".gitignore": "\n".join(["copied/", *draw.sample(RULES[:5], 3)])})
    project.write({"copied/a.py": "the user's own"})
    made = {task: draw_files(draw, task) for task in (1, 2, 3)}
    for task, files in made.items():
        disposable = {f"only-{task}/{name}": "disposable" for name in DISPOSABLE}
        project.write(
            {f"../out/{task}/{path}": text for path, text in (files | disposable).items()}
        )
    project.write({"../out/deliver": _DELIVER})
    project.agent('sh "$OUT/deliver"', settings='review = "off"')
    body = "retries: 0" if by_agent else 'shell: `sh "$OUT/deliver"`'
    settings = {"copy": ["copied"], "setup": ["mkdir -p gen; echo made > gen/f"], "checks": []}
    plan = tasks(*(f"dependsOn: []\n{body}" for _ in made), settings=settings | {"parallel": 1})
    project.run(plan, code=None)

    repository = Repository.at(project.root)
    run = repository.run(project.view().id).state
    repository.close()
    for task, files in made.items():
        work, records = run.tasks[str(task)].work, [k for k in run.kept if k.task == str(task)]
        for path, text in files.items():
            shown = project.sh("git", "cat-file", "blob", f"{work.commit}:{path}", check=False)
            naming = [
                project.root / record.where / path
                for record in records
                for file in record.files
                if path == file.path or (file.path.endswith("/") and path.startswith(file.path))
            ]
            is_kept = any(file.exists() and file.read_text() == text for file in naming)
            assert (shown.stdout == text) != is_kept, (task, path)
    assert not any(
        each in project.every_object() for each in (GITHUB_TOKEN, "disposable", "user's")
    )
