"""What is read from the report at the end of an agent's message."""

import json

import pytest

from planrun.engine.messages.values import CommentReply
from planrun.workers.agents.reports import read_report
from tests.support.made_up import GITHUB_TOKEN


def read(**fields):
    return read_report(f"```planrun-report\n{json.dumps(fields)}\n```")


@pytest.mark.parametrize("remark", ["All fine", ["Looks good"], [{"line": 3}], {"id": 1}])
def test_remarks_under_the_name_of_comments_spoil_no_report(remark):
    assert read(comments=remark).comments == ()


def test_replies_to_comments_are_kept_beside_remarks():
    given = ["Thanks", {"id": 2, "reply": "Done."}]
    assert read(comments=given).comments == (CommentReply(2, "Done."),)


@pytest.mark.parametrize(
    ("field", "room"), [("summary", 2000), ("question", 2000), ("options", 300)]
)
def test_a_long_text_is_not_cut_within_a_secret(field, room):
    kept = str(getattr(read(**{field: f"{'a ' * (room // 2 - 10)}{GITHUB_TOKEN}"}), field))
    assert "a a" in kept and GITHUB_TOKEN[:8] not in kept
