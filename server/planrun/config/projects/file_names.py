"""The files that mark a folder as a project, and those that say what it installs."""

MARKS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini"),
    *("tox.ini", "tox.toml", "manage.py", "package.json", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
    *("GNUmakefile", "makefile", "Makefile", "justfile", "Justfile", ".justfile"),
)
LOCK_FILES = (
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock"),
    *("pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lock", "bun.lockb"),
    *("pyproject.toml", "uv.lock", "poetry.lock", "setup.py", "setup.cfg", "Pipfile"),
    *("*requirements*.txt", "requirements/*.txt"),
    *("Cargo.lock", "go.sum", "Gemfile.lock", "composer.lock"),
)
"""When one of these changes, at any depth, setup runs again."""
