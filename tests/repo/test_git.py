from contextlib import suppress

import psutil
import pytest

from planrun.repo.git import Git, GitError
from tests.support.machine import wait_for


def test_a_hook_does_not_outlive_a_git_that_timed_out(project, monkeypatch):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\necho $$ > ../out/hook\nexec sleep 120\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    git = Git(project.root, project.env).with_hooks()
    monkeypatch.setattr("planrun.repo.git.TIMEOUT_S", 2)

    with pytest.raises(GitError, match="no answer"):
        git("commit", "--allow-empty", "--message", "Never made")

    hook = int(project.lines_in("hook")[0])
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: psutil.Process(hook).status() == psutil.STATUS_ZOMBIE, "the hook ends")
