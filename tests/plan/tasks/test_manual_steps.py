import pytest

from planrun.plan.dialects.common.manual_work import is_manual


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("Manual verification of the login page", True),
        ("Add the DNS record (manual)", True),
        ("Write unit tests so that no manual testing is needed", False),
        ("Replace manual verification with a check", False),
    ],
)
def test_speaking_of_a_persons_work_does_not_make_it_theirs(text, theirs):
    assert is_manual(text) is theirs
