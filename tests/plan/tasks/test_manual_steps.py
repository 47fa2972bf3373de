import pytest

from planrun.plan.dialects.common.manual_work import is_manual


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("Manual verification of the login page", True),
        ("Add the DNS record (manual)", True),
        ("Write unit tests so that no manual testing is needed", False),
        ("Replace manual verification with a check", False),
        ("Fix the manual test runner", False),
        ("Manual test runner crashes: repair", False),
        ("**Step 2: Write tests so that no manual testing is needed**", False),
        ("Speed up manual verification of invoices", False),
        ("Translate the manual QA checklist", False),
        ("Verify manually entered codes on the server", False),
        ("Test manual override of the resource", False),
        ("Human verification page for sign-ups", False),
        ("Run the manual tests in quickstart.md", True),
        ("Walk through the manual test page", True),
        ("Fix what is left, then run the manual tests", True),
        ("Confirm the fix with a manual test", True),
        ("Make sure manual tests pass", True),
        ("Ensure the manual QA is signed off", True),
        ("Cross-browser manual testing", True),
        ("Build the installer (MANUAL TESTING)", True),
        ("Test manual del login", True),
    ],
)
def test_speaking_of_a_persons_work_does_not_make_it_theirs(text, theirs):
    assert is_manual(text) is theirs
