import codecs

import pytest

from planrun.plan.encoding import decode
from planrun.plan.parse import parse_file

TASK = "### Task 1: Make WORD\n{}\n\n- [ ] Do it\n"
SHELL = TASK.format("shell: `true`")
PLACES = {
    "shell": TASK.format("shell: `touch WORD`"),
    "second-check": TASK.format("check: `true`\nshell: `true`\ncheck: `touch WORD`"),
    "fence": TASK.format("shell:\n```sh\ntrue\ntouch WORD\n```"),
    "files": TASK.format("shell: `true`\nfiles:\n- `a.txt`\n- `touch WORD`"),
    "list-task": "- [ ] Make it\n  - shell: `touch WORD`\n",
    "validation": f"{SHELL}## Validation Commands\n- `true`\n- `touch WORD`\n",
    "validation-fence": f"## Validation Commands\n```sh\ncd a\ntouch WORD\n```\n{SHELL}",
    "checks": f"---\nplanrun:\n  checks:\n    - make\n    - touch WORD\n---\n{SHELL}",
    "setup": f'---\nplanrun:\n  setup: ["touch WORD"]\n---\n{SHELL}',
    "todo": "---\ntodos:\n  - id: a\n    status: pending\n    shell: touch WORD\n---\n",
}
WORDS = ["café", "voilà", "Åland", "日本語", "😀", "файл", "“a”", "한", "cœur", "e\u0301", "a\xa0b"]
STRAYS = [b"\x92", b"\x81", b"\x8d", b"\xff", b"\xc3", b"\xe6\x97", b"\xed", b"\xc0"]


def reported(data):
    found = parse_file(*decode(data)).diagnostics
    return [(d.severity, d.code, d.span.line) for d in found if d.code.startswith("garbled")]


def command_line(text):
    return text[: text.index("touch")].count("\n")


@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8], ids=["plain", "bom"])
@pytest.mark.parametrize("text", PLACES.values(), ids=PLACES)
def test_a_stray_byte_anywhere_stops_a_command_that_it_garbles(text, bom):
    for word in WORDS:
        valid = bom + text.replace("WORD", word).encode()
        assert reported(valid) == []
        for stray in STRAYS:
            data = valid + b"\n## Notes\nIt" + stray + b" is\n"
            error = parse_file(*decode(data)).errors[0]
            assert (error.code, error.span.line) == ("garbled-command", command_line(text))
            assert f"Line {len(data.splitlines())} has" in error.message


@pytest.mark.parametrize("text", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("word", "elsewhere"),
    [
        *((b"a" + stray + b"b", "é") for stray in STRAYS),
        (b"caf\xc3\xa9\x92", ""),
        ("caf\ufffd".encode(), ""),
    ],
)
def test_a_command_that_holds_the_damage_itself(text, word, elsewhere):
    data = f"{text}\n## Notes\n{elsewhere}\n".encode().replace(b"WORD", word)
    assert reported(data) == [("error", "garbled-command", command_line(text))]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_valid_plan_may_speak_of_garbled_text(codec):
    text = TASK.format("check: `sed -i 's/Ã©/é/; s/â€™/’/' a`\nRemove each \ufffd — all of them.")
    assert reported(text.encode(codec)) == []


@pytest.mark.parametrize(
    ("text", "severity", "line"),
    [
        ("### Task 1: A\n- [ ] Create café.txt\n", "error", 1),
        ("### Task 1: A\n- [x] Create café.txt\n", "warning", 1),
        ("### Task 1: A\nshell: `true`\n- [ ] Café\n", "warning", 2),
        ("### Task 1: A\ncheck: `true` — quick\n- [x] a\n", "error", 1),
        ("Café\n### Task 1: A\n- [ ] a\n", "warning", 0),
        ("### Task 1: A\nshell: `true`\nconfirm：yes\n- [ ] a\n", "error", 2),
        ("### Task 1: A\nshell: `true`\n- [✅] a\n", "error", 2),
    ],
)
def test_garbled_prose_is_an_error_only_where_it_changes_the_work(text, severity, line):
    [(found, _, at)] = reported(text.encode() + b"## Notes\nIt\x92s\n")
    assert (found, at) == (severity, line)


@pytest.mark.parametrize("word", ["ę", "ğ", "Å", "ł", "ə"])
def test_a_command_is_stopped_even_where_its_garbling_looks_like_words(word):
    data = TASK.format(f"shell: `touch caf{word}`").encode() + b"It\x92s\n"
    assert reported(data) == [("error", "garbled-command", 1)]


@pytest.mark.parametrize("prose", ["„Gruß“", "“CAFÉ”", "«\xa0café\xa0»", "voilà…"])
def test_real_windows_1252_is_not_taken_for_garbled(prose):
    text = TASK.format(f"check: `test -e café.txt`\nSay {prose}")
    assert reported(text.encode("cp1252")) == []


@pytest.mark.parametrize("text", PLACES.values(), ids=PLACES)
def test_a_byte_that_is_no_character_in_any_encoding_stops_the_plan(text):
    """YAML refuses it before its value can be read."""
    errors = parse_file(*decode(text.encode().replace(b"WORD", b"a\x81b"))).errors
    code = "bad-front-matter" if text.startswith("---") else "garbled-command"
    assert code in [error.code for error in errors]
