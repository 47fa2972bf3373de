"""A user with a commit hook of their own, in each of the places where git may look for it."""

HOOKS_PATHS = ("unset", "relative", "absolute", "global", "in the environment")


def give_guard(project, hooks_path):
    """The hook refuses the word FORBIDDEN. Gives its folder."""
    own = {"unset": project.root / ".git/hooks", "relative": project.root / "my-hooks"}
    folder = own.get(hooks_path, project.scratch / "hooks")
    folder.mkdir(exist_ok=True)
    (folder / "pre-commit").write_text("#!/bin/sh\n! git diff --cached | grep FORBIDDEN\n")
    (folder / "pre-commit").chmod(0o755)
    if hooks_path == "in the environment":
        named = {"COUNT": "1", "KEY_0": "core.hooksPath", "VALUE_0": str(folder)}
        project.env |= {f"GIT_CONFIG_{name}": value for name, value in named.items()}
    elif hooks_path != "unset":
        scope = "--global" if hooks_path == "global" else "--local"
        value = folder.name if hooks_path == "relative" else folder
        project.git("config", scope, "core.hooksPath", value)
    return folder


def users_git(project, *folders):
    """The bytes and modes of the user's config and hooks."""
    git_dir, home = project.root / ".git", project.scratch / "home"
    folders = (*folders, git_dir / "hooks", git_dir / "info", home / ".config/git")
    files = [git_dir / "config", home / ".gitconfig", *(f for d in folders for f in d.rglob("*"))]
    return {file: (file.read_bytes(), file.stat().st_mode) for file in files if file.is_file()}
