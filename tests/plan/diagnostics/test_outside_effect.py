from tests.plan.helpers import assert_fix, assert_reports


def test_an_open_task_that_deploys_is_offered_a_gate():
    assert_reports("- [ ] Deploy\n", ("info", "outside-effect", "- [ ] Deploy"))
    assert_fix("- [ ] Deploy\n", "- [ ] Deploy\n  - confirm: yes\n")


def test_a_done_or_skipped_one_is_not():
    assert_reports("- [x] Deploy\n- [ ] Publish\n  - skip: later\n")
