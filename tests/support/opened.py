"""What a person does in a folder that `planrun open` gave them."""

from pathlib import Path


def opened(project, *task):
    said = project.sh("planrun", "open", "PLAN.md", *task).stdout
    return Path(said.removesuffix("\n"))


def commit_in(project, folder, name, text="", *options):
    (folder / name).write_text(text)
    project.sh("git", "add", name, cwd=folder)
    project.sh("git", "commit", "-q", *(options or ("-m", f"Write {name}")), cwd=folder)
