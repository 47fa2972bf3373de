"""Finds a project's tests, and tells a failure from there being none yet."""

import re
from pathlib import Path

from planrun.config.detect.manifests import node_package_manager, section, table_of, text_of

_TEST_FOLDERS = ("tests", "test")
_NO_TESTS = re.compile(
    r"^No tests found|^No test files found|^Error: No test files found|Error: no test specified"
    r"|^no packages to test",
    re.MULTILINE,
)
_PYTEST_FOUND_NONE = 5


def detect_checks(root: Path) -> tuple[str, ...]:
    found = []
    if uses_pytest(root):
        found.append("pytest -q")
    script = section(table_of(root / "package.json"), "scripts").get("test")
    if isinstance(script, str) and script.strip() and "no test specified" not in script:
        found.append(f"{node_package_manager(root)} test")
    if (root / "Cargo.toml").is_file():
        found.append("cargo test")
    if (root / "go.mod").is_file():
        found.append("go test ./...")
    if found:
        # A Makefile's target nearly always wraps one of these, and would run it twice.
        return tuple(found)
    makefile = "".join(text_of(root / name) for name in ("GNUmakefile", "Makefile", "makefile"))
    targets = [name for name in ("test", "check") if re.search(rf"(?m)^{name}\s*:(?!=)", makefile)]
    return tuple(f"make {target}" for target in targets[:1])


def uses_pytest(root: Path) -> bool:
    return (
        (root / "pytest.ini").is_file()
        or (root / "conftest.py").is_file()
        or "pytest" in section(table_of(root / "pyproject.toml"), "tool")
        or "[tool:pytest]" in text_of(root / "setup.cfg")
        or "[pytest]" in text_of(root / "tox.ini")
        or any(
            any(root.glob(f"{folder}{name}"))
            for folder in ("", *(f"{name}/**/" for name in _TEST_FOLDERS), "[!.]*/tests/")
            for name in ("test_*.py", "*_test.py")
        )
    )


def found_no_tests(command: str, code: int, output: str) -> bool:
    if code == 0:
        lines = output.splitlines()
        only_empty_packages = bool(lines) and all("[no test files]" in line for line in lines)
        return only_empty_packages and command.startswith("go test")
    if "pytest" in command and code == _PYTEST_FOUND_NONE:
        return True
    # A long output that has the phrase somewhere is a suite that ran.
    return len(output) < 1500 and _NO_TESTS.search(output) is not None
