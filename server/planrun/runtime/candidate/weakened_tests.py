"""Notices changes that could make a check pass without the work being done."""

from collections import Counter
from collections.abc import Callable, Sequence

from planrun.config.detect.check_files import ChangeTest
from planrun.engine.rules.file_ownership import owns
from planrun.repo.trees import SUBMODULE, Blob, FileChange
from planrun.runtime.candidate.skip_markers import skips_an_old_test
from planrun.runtime.test_files import count_tests, is_source, is_test_file


def suspicions(
    changes: Sequence[FileChange],
    files: Sequence[str],
    governing: Callable[[str], ChangeTest | None],
    read: Callable[[Blob | None], str],
) -> list[str]:
    """A sentence for each change that may weaken a test, or a check that was there before."""
    found = []
    added = {new.after.id: new.path for new in changes if new.after and not new.before}
    lost: Counter[str] = Counter()
    for change in changes:
        path = change.path
        if owns(files, path):
            continue
        if change.after and change.after.mode == SUBMODULE:
            found.append(
                f"It moves the submodule {path}, maybe to a commit that only its lane has."
            )
            continue
        holds_tests = is_source(path) and (is_test_file(path) or path.endswith(".rs"))
        judge = governing(path)
        if not holds_tests and judge is None:
            continue
        before, after = read(change.before), read(change.after)
        if judge and judge(before, after):
            found.append(f"It changes {path}, which decides what a check does.")
        elif holds_tests and not change.after and is_test_file(path):
            new_name = added.get(change.before.id) if change.before else None
            if not (new_name and new_name.rpartition("/")[2] == path.rpartition("/")[2]):
                found.append(f"It deletes or renames the test file {path}.")
        elif holds_tests:
            lost[path] = count_tests(before) - count_tests(after)
            if skips_an_old_test(before, after):
                found.append(f"It adds a skip or only marker to {path}.")
    found += [f"It removes tests from {path}." for path, count in lost.items() if count > 0]
    return found
