"""The profile cannot be applied here, so these tests read it."""

import re
from pathlib import Path

from planrun.workers.sandbox.policy import Policy
from planrun.workers.sandbox.seatbelt import Seatbelt

ODD = '/work/a "b") (allow default'
RULES = {
    "/home/.codex/config.toml": "read",
    "/home/.ssh/known_hosts": "read",
    "/home/.codex": "write",
    "/home/.ssh": "hidden",
    ODD: "write",
}


def launcher():
    rules = {Path(path): access for path, access in RULES.items()}
    return Seatbelt().confine(Policy(Path(ODD), Path("/t"), rules)).launcher


def last_word_on(operation, path):
    """As Seatbelt decides: the last rule that matches wins."""
    _, _, profile, *parameters, _ = launcher()
    places = dict(each.removeprefix("-D").split("=", 1) for each in parameters)
    verdict = "deny" if operation.startswith("file-write") else "allow"
    for action, operations, name in re.findall(
        r'\((allow|deny) ([^()]+)[^"\n]+\(param "(\w+)"', profile
    ):
        if operation in operations.split() and Path(path).is_relative_to(places[name]):
            verdict = action
    return verdict


def test_the_rule_for_the_nearest_folder_comes_last():
    writes = (f"{ODD}/a", "/home/.codex/log", "/home/.codex/config.toml", "/home/.bashrc")
    reads = ("/home/.ssh/known_hosts", "/home/.ssh/id_rsa")

    assert [last_word_on("file-write*", p) for p in writes] == ["allow", "allow", "deny", "deny"]
    assert [last_word_on("file-read*", path) for path in reads] == ["allow", "deny"]
    assert last_word_on("network-outbound", "/home/.ssh/control") == "deny"


def test_a_folder_around_a_guarded_file_cannot_be_renamed():
    _, _, profile, *parameters, _ = launcher()
    [name] = re.findall(r'\(deny file-write-unlink \(literal \(param "(\w+)"', profile)

    assert f"-D{name}=/home/.codex" in parameters


def test_no_path_is_a_part_of_the_profile():
    profile = launcher()[2]

    assert "/work" not in profile and "/home" not in profile
    assert profile.count("(") == profile.count(")")
