"""No platform that planrun runs on needs a compiler to install it."""

import sys
from pathlib import Path

import pytest

from tests.support.machine import ROOT

MACS = ["aarch64-apple-darwin", "x86_64-apple-darwin"]
LINUXES = ["aarch64-unknown-linux-gnu", "x86_64-unknown-linux-gnu"]
WHEELS_ONLY = ["--only-binary", ":all:"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("uv")


@pytest.fixture
def resolve(project, cache):
    """Gives the runtime dependencies' versions for a platform, with the oldest Python."""
    index = project.env.get("PIP_INDEX_URL")
    env = {"UV_CACHE_DIR": str(cache)} | ({"UV_DEFAULT_INDEX": index} if index else {})
    uv = [Path(sys.executable).parent / "uv", "pip", "compile", "--python", sys.executable]

    def resolve(platform, *options):
        target = ["--python-platform", platform, "--python-version", "3.11"]
        plain = ["--no-header", "--no-annotate"]
        return project.sh(*uv, ROOT / "pyproject.toml", *target, *plain, *options, env=env).stdout

    return resolve


@pytest.mark.parametrize("platform", MACS + LINUXES)
def test_the_pinned_dependencies_all_have_wheels(resolve, platform):
    assert "cryptography==" in resolve(platform, "-c", ROOT / "constraints.txt", *WHEELS_ONLY)


def test_with_no_pins_an_intel_mac_is_given_versions_that_have_wheels(resolve):
    # pip takes the newest version, even if it must build that from source.
    assert resolve("x86_64-apple-darwin") == resolve("x86_64-apple-darwin", *WHEELS_ONLY)
