import codecs
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planrun.plan.encoding import NotText, decode
from planrun.plan.limits import MAX_PLAN_BYTES
from tests.support.properties import seeded

TEXT = "- [ ] café €\r\nb\r"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("cp1252"),
    ],
)
def test_encodings_round_trip(data):
    text, encoding = decode(data)
    assert (text, encoding.encode(text)) == (TEXT, data)
    assert encoding.encode(text + "😀\ud800").startswith(data)


def test_windows_1252_keeps_its_undefined_bytes():
    text, encoding = decode(b"\x81\x9d\xe9")
    assert encoding.encode(text + "✓") == b"\x81\x9d\xe9&#10003;"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\x89PNG\0\0", "NUL"),
        (b"\x01\x02\x03\x04", "control"),
        (codecs.BOM_UTF16_LE + b"a", "damaged"),
        (b"a" * (MAX_PLAN_BYTES + 1), "5 MB"),
    ],
    ids=["nul", "control", "damaged", "large"],
)
def test_not_text(data, reason):
    with pytest.raises(NotText, match=reason):
        decode(data)


@pytest.mark.parametrize(
    "text",
    ["café\rthé\r", "À\n", "“CAFÉ”", "„Gruß“", "«\xa0café\xa0»", "“voilà…”", "2\xa0×\xa03", "SÃO"],
)
def test_real_windows_1252_is_read_as_it_is(text):
    assert decode(text.encode("cp1252"))[0] == text


PIECES = [b"a", b"\r", b"\n", b"\x1a", codecs.BOM_UTF8, *(c.encode() for c in "é한😀\ufffd")]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=2)).map(b"".join))
def test_whatever_is_read_is_written_back_byte_for_byte(data):
    with suppress(NotText):
        text, encoding = decode(data)
        assert encoding.encode(text) == data
