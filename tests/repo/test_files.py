import os

import pytest

from planrun.repo.files import reduce_to

SKELETON = {"objects": {"info": {}, "pack": {}}, "hooks": {}}


def listing(folder):
    return {str(path.relative_to(folder)): path.lstat().st_mode for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "change",
    [
        "touch config hooks/pre-commit objects/info/.hidden; mkdir -p objects/ab hooks/objects",
        "rm -r hooks objects/pack",
        "rm -r hooks; touch hooks",
        "rm -r hooks; ln -s ../outside hooks",
        "ln -s ../../outside objects/link",
        "chmod 500 hooks objects/info",
    ],
)
def test_a_reduced_folder_equals_a_new_one(project, change):
    used, new, outside = (project.scratch / name for name in ("used", "new", "outside"))
    outside.mkdir()
    (outside / "the user's").touch()
    for folder in (used, new):
        reduce_to(folder, SKELETON)
        (folder / "spared").touch()
    project.sh("sh", "-ec", change, cwd=used)

    reduce_to(used, SKELETON, spared=["spared"])

    assert listing(used) == listing(new)
    assert set(listing(new)) == {"objects", "objects/info", "objects/pack", "hooks", "spared"}
    assert os.listdir(outside) == ["the user's"]
