from tests.plan.helpers import assert_reads, read
from tests.plan.samples import EXECPLAN


def test_only_progress_holds_tasks():
    assert_reads(EXECPLAN, id=["measure-the-cold-start", "add-the-cache"], defer_checks=[False] * 2)
    plan = read(EXECPLAN)
    assert (plan.dialect, plan.recognisable) == ("execplan", True)
    assert "Edit the loader." in plan.prose
    assert [box.text for box in plan.other_boxes] == ["It starts in a second"]


def test_a_progress_heading_alone_leaves_out_no_box():
    assert read("## Progress\n- [ ] a\n").dialect == "execplan"
    assert_reads("## Progress\n- [ ] a\n## Next\n- [ ] b\n", id=["a", "b"])
