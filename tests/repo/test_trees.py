import pytest

from planrun.repo import history, snapshot, trees
from planrun.repo.git import Git
from planrun.repo.trees import Blob

FILES = {"a.b": "1", "a/b": "2", "a/*": "3", ":x": "4", "é\n": "5", "PLAN.md": "6"}


@pytest.fixture(params=["sha1", "sha256"])
def git(project, request):
    project.sh("rm", "-rf", ".git", "README.md")
    project.git("init", "-q", f"--object-format={request.param}")
    project.write(FILES)
    project.git("add", "-A")
    project.git("commit", "-qm", "Start")
    return Git(project.root)


def read_all(git, tree):
    paths = git.paths("ls-tree", "-r", "-z", "--name-only", tree)
    return {path: trees.read_blob(git, trees.blob_at(git, tree, path)).decode() for path in paths}


def test_a_file_is_found_by_its_exact_name(git):
    assert read_all(git, "HEAD") == FILES
    assert [trees.blob_at(git, "HEAD", name) for name in ("a/?", "*", "a.b/c")] == [None] * 3


@pytest.mark.parametrize(
    ("edits", "gone"),
    [
        ({}, []),
        ({"new/deep/file": "x", "a.b": "y"}, []),
        ({"a/*": None, "missing": None}, ["a/*"]),
        ({"a": "now a file"}, ["a/*", "a/b"]),
        ({"a.b/c": "now a folder"}, ["a.b"]),
    ],
)
def test_a_built_tree_differs_in_its_edits_alone(git, project, edits, gone):
    blobs = {
        path: text and Blob("100644", trees.store_blob(git, path, text.encode()))
        for path, text in edits.items()
    }
    tree = trees.tree_with(git, "HEAD", blobs)

    written = {path: text for path, text in edits.items() if text}
    assert read_all(git, tree) == {p: t for p, t in (FILES | written).items() if p not in gone}
    changed = [(change.path, bool(change.after)) for change in trees.changes(git, "HEAD", tree)]
    assert changed == sorted((path, path in written) for path in (*written, *gone))
    assert project.is_clean()


def test_the_code_digest_ignores_the_plan_and_nothing_else(git, project):
    digests = [trees.code_digest(git.folder, git("rev-parse", "HEAD"), "PLAN.md")]
    for path in ("PLAN.md", "a/PLAN.md"):
        project.commit({path: "changed"})
        digests.append(trees.code_digest(git.folder, git("rev-parse", "HEAD"), "PLAN.md"))

    assert digests[0] == digests[1] != digests[2]


def test_a_snapshot_goes_by_the_files_and_leaves_the_index_alone(git, project):
    project.write({"a.b": "staged", "new": "7", "PLAN.md": "left", "node_modules/x": ""})
    project.git("add", "a.b")
    project.write({"a.b": "on disk"})
    project.sh("sh", "-ec", "rm a/b; git init -q nested; touch nested/file")
    with snapshot.compare(git, project.root / ".git", "HEAD") as found:
        tree = found.store([*found.new.files, *found.touched], found.gone)

    expected = {**FILES, "a.b": "on disk", "new": "7", "PLAN.md": "left", "nested/file": ""}
    del expected["a/b"]
    assert (read_all(git, tree), found.new.repositories) == (expected, ["nested/.git"])
    assert project.git("show", ":a.b") == "staged"


def test_recent_subjects_leave_merges_out(git, project):
    project.git("switch", "-qc", "side")
    project.commit({"side": ""}, "On the side")
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "-m", "Merge", "side")

    assert sorted(history.recent_subjects(git, "HEAD")) == ["On the side", "Start"]


def test_a_folder_has_no_content(git):
    assert trees.read_blob(git, trees.blob_at(git, "HEAD", "a")) == b""


def test_building_a_tree_leaves_no_half_of_a_split_index_behind(git, project):
    project.git("config", "core.splitIndex", "true")
    trees.tree_with(git, "HEAD", {"a.b": None})

    assert not list(project.root.glob(".git/sharedindex.*"))


def test_what_is_remembered_of_a_commit_is_what_its_name_gives(project, git):
    found = []
    for text in ("old", "new"):
        project.commit({"PLAN.md": text})
        for path in (*FILES, "missing") * 2:
            assert trees.blob_at(git, git("rev-parse", "HEAD"), path) == trees.blob_at(
                git, "HEAD", path
            )
        found.append(trees.text_at(git, "HEAD", "PLAN.md"))
    assert found == ["old", "new"]
