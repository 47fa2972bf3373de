from planrun.repo import untracked
from planrun.repo.files import copy_small


def test_a_large_folder_does_not_crowd_the_others_out_of_a_backup(tmp_path, monkeypatch):
    monkeypatch.setattr("planrun.repo.files._MOST_FILES", 3)
    paths = [".cache/a", ".cache/b", ".cache/c", "data/deep/notes"]
    for path in paths:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(path)
    copy_small(tmp_path, untracked.stamps(tmp_path, paths), tmp_path / "copies")

    assert (tmp_path / "copies/data/deep/notes").read_text() == "data/deep/notes"
