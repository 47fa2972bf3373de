"""Setup runs again after each change to a folder that it copied, so no other folder may count."""

import json

import pytest

from planrun.runtime.packages.installed_copies import sources_of


@pytest.mark.parametrize(
    ("installed", "is_a_link", "sources"),
    [
        ("app/node_modules/lib", False, ["lib"]),
        ("node_modules/lib", False, ["lib"]),
        (".pnp.cjs", False, ["lib"]),
        ("app/node_modules/lib", True, []),
        ("node_modules/lib", True, []),
        ("node_modules/other", False, []),
    ],
)
def test_only_a_package_that_was_installed_as_a_copy_counts(
    tmp_path, installed, is_a_link, sources
):
    for folder in ("lib", "app/node_modules", "node_modules"):
        (tmp_path / folder).mkdir(parents=True)
    manifest = {"dependencies": {"lib": "file:../lib"}}
    (tmp_path / "app/package.json").write_text(json.dumps(manifest))
    if is_a_link:
        (tmp_path / installed).symlink_to(tmp_path / "lib")
    else:
        (tmp_path / installed).touch()

    assert sources_of(tmp_path, [], ["app/package.json"]) == sources
