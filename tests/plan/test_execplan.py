from tests.plan.helpers import assert_reads, read

PLAN = """
    # Cache the index

    ## Progress
    - [x] (2031-02-03 10:00Z) Measure the
          cold start
    - [ ] Add the cache

    ## Concrete Steps
    ### Task 1: Add the cache
    Edit the loader.

    ## Validation and Acceptance
    - [ ] It starts in a second
    """


def test_only_progress_holds_tasks():
    assert_reads(PLAN, id=["measure-the-cold-start", "add-the-cache"], defer_checks=[False] * 2)
    plan = read(PLAN)
    assert (plan.dialect, plan.recognisable) == ("execplan", True)
    assert "Edit the loader." in plan.prose
    assert [box.text for box in plan.other_boxes] == ["It starts in a second"]


def test_a_progress_heading_alone_leaves_out_no_box():
    assert read("## Progress\n- [ ] a\n").dialect == "execplan"
    assert_reads("## Progress\n- [ ] a\n## Next\n- [ ] b\n", id=["a", "b"])
