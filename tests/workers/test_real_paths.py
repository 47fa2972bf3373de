import os
from itertools import product
from pathlib import Path

from planrun.workers.real_paths import RealPaths, is_within


def test_every_path_resolves_as_it_does_by_itself(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "file").touch()
    links = {
        "deep": "a/b",
        "a/up": "..",
        "a/b/whole": tmp_path,
        "dead": "none",
        "a/file": "../file",
    }
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    names = ("a", "b", "deep", "up", "whole", "dead", "file", "none", ".", "..", "")
    real_path = RealPaths()

    for start, *rest in product((str(tmp_path), f"/{tmp_path}", ".", "deep"), names, names, names):
        path = "/".join((start, *rest))
        assert real_path(path) == os.path.realpath(path), path


def test_is_within_agrees_with_pathlib():
    for path, folder in product(("/", "/a", "/a/b", "/ab", "/a b"), repeat=2):
        assert is_within(path, folder) == Path(path).is_relative_to(folder)
