import codecs
import json

import pytest

from tests.support.machine import wait_for
from tests.support.project import tasks

PLAN = tasks("shell: `touch café.txt`", title="It’s a plan")
WITH_A_STRAY_BYTE = PLAN.encode().replace("’".encode(), b"\x92")


def made(project):
    return [path.name for path in project.root.glob("*.txt")]


@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8], ids=["plain", "bom"])
def test_a_garbled_command_does_not_run_until_the_stray_byte_is_mended(project, bom):
    said = project.run(bom + WITH_A_STRAY_BYTE, code=2)

    assert "PLAN.md:4: " in said
    assert "Line 1 has a character that is not valid UTF-8" in said
    [found] = json.loads(project.planrun("show", "PLAN.md", "--json", code=None))["diagnostics"]
    assert (found["line"], found["severity"], found["code"]) == (4, "error", "garbled-command")
    assert (made(project), project.view()) == ([], None)

    project.run(bom + PLAN.encode())
    assert made(project) == ["café.txt"]


@pytest.mark.parametrize(
    "saved",
    [
        PLAN.encode("cp1252"),
        PLAN.replace("\n", "\r").encode("cp1252"),
        codecs.BOM_UTF16_LE + PLAN.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + PLAN.encode("utf-16-be"),
    ],
    ids=["windows-1252", "windows-1252-cr", "utf-16-le", "utf-16-be"],
)
def test_other_encodings_run_and_keep_their_bytes(project, saved):
    project.run(saved)

    after = (project.root / "PLAN.md").read_bytes()
    assert [bytes(pair) for pair in zip(saved, after, strict=True) if len(set(pair)) > 1] == [b" x"]
    assert (made(project), project.is_clean()) == (["café.txt"], True)


def test_a_stray_byte_that_garbles_only_prose_is_kept(project):
    saved = tasks("shell: `touch a.txt`", title="Café ?").encode().replace(b"?", b"\x92")
    project.run(saved)

    assert (project.root / "PLAN.md").read_bytes() == saved.replace(b"[ ]", b"[x]")
    assert (made(project), project.is_clean()) == (["a.txt"], True)


def test_a_command_that_is_garbled_mid_run_cannot_be_adopted(project):
    project.run(tasks("shell: `false`", title="It’s a plan", settings={"retries": 0}), code=1)
    edited = project.read().replace("`false`", "`touch café.txt`")
    project.write({"PLAN.md": edited.encode().replace("’".encode(), b"\x92")})

    assert "garbled" in project.run(code=2)
    project.planrun("retry", "PLAN.md", "1", code=None)
    wait_for(lambda: project.view().controller_pid is None, "the retry ends")
    assert project.states() == ["pending"]
    assert made(project) == []


def test_a_garbled_check_in_the_settings_does_not_run(project):
    project.commit({"planrun.toml": b"# It\x92s ours\n" + 'checks = ["touch café.txt"]'.encode()})

    assert "line 2 is garbled" in project.run(tasks("shell: `true`"), code=2)
    assert project.view() is None


def test_a_plan_that_was_committed_with_crlf_needs_no_commit_to_save_it(project):
    project.commit({"PLAN.md": tasks("shell: `true`").replace("\n", "\r\n")})
    project.write({".git/info/attributes": "* text=auto\n"})
    before = project.subjects()
    project.run()

    assert project.subjects() == [*before, "Part 1"]
