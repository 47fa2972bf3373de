"""The files that mark a folder as a project, and those that say what it installs."""

OF_OTHER_KINDS = (
    *("Gemfile", "composer.json", "mix.exs", "Package.swift", "pubspec.yaml", "build.sbt"),
    *("*.csproj", "*.fsproj", "*.cabal", "CMakeLists.txt", "build.zig", "deno.json"),
)
MARKS = (
    *OF_OTHER_KINDS,
    "*requirements*.txt",
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "pytest.ini"),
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
