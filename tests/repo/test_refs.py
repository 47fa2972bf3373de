import pytest

from planrun.repo import history
from planrun.repo.git import Git, GitError


@pytest.mark.parametrize(
    ("stands_at", "old", "moved"),
    [(None, None, True), ("a", "a", True), ("b", "a", True), ("a", None, False), ("c", "a", False)],
)
def test_a_branch_moves_only_from_where_it_was_expected(project, stands_at, old, moved):
    commits = {None: None}
    for name in "abc":
        project.commit({name: ""})
        commits[name] = project.git("rev-parse", "HEAD")
    if stands_at:
        project.git("branch", "run", commits[stands_at])

    assert history.swap_branch(Git(project.root), "run", commits["b"], commits[old]) is moved
    assert project.git("rev-parse", "run") == commits["b" if moved else stands_at]


def test_a_ref_that_stays_locked_is_not_waited_for_without_end(project, monkeypatch):
    project.git("config", "core.filesRefLockTimeout", "-1")
    (project.root / ".git/refs/held.lock").touch()
    git, head = Git(project.root), project.git("rev-parse", "HEAD")
    with monkeypatch.context() as impatient:
        impatient.setattr("planrun.repo.git.TIMEOUT_S", 0.5)
        with pytest.raises(GitError, match="no answer"):
            history.keep(git, "refs/held", head)

    assert project.git("rev-parse", history.keep(git, "refs/free", head)) == head
