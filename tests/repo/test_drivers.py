import pytest

from planrun.repo.drivers import users_drivers

TOP = "'{}/100%% mine'"


@pytest.mark.parametrize(
    ("key", "command", "pointed"),
    [
        ("filter.x.clean", "python3 strip.py %f | cat", f"python3 {TOP}/strip.py %f | cat"),
        ("filter.x.smudge", "./not-yet.sh", f"{TOP}/./not-yet.sh"),
        ("filter.x.process", "node 'strip.py'", "node '{}/100% mine'/'strip.py'"),
        ("merge.a.b.driver", "sh strip.py %O %A %B", f"sh {TOP}/strip.py %O %A %B"),
        ("filter.lfs.clean", "git-lfs clean -- %f", None),
        ("filter.x.clean", "/bin/sh -c 'sed s/a/b/ | jq .'", None),
    ],
)
def test_only_the_projects_own_files_are_pointed_at_the_checkout(project, key, command, pointed):
    project.write({"strip.py": "", "clean": ""})
    project.git("config", key, command)
    checkout = project.root.rename(project.scratch / "100% mine")

    expected = [f"{key}={pointed.format(project.scratch)}"] if pointed else []
    assert list(users_drivers(checkout)) == expected
