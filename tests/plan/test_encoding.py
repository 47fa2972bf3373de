import codecs

import pytest

from planrun.plan.encoding import MAX_PLAN_BYTES, NotText, decode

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
