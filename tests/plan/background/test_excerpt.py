from planrun.plan.background.excerpt import ROOM_BYTES, excerpt

LONG = "Words. " * (ROOM_BYTES // 7 + 1)


def test_rules_go_in_at_any_length_and_other_long_sections_are_named():
    prose = (
        f"# Shop\n\nSell things.\n\n## History\n\n{LONG}\n\nIds must stay stable:\n\n- a\n- b\n\n"
        f"## Constraints\n\n### Storage\n\n{LONG}Use SQLite.\n\n## Design\n\nOne table."
    )
    text, rules, no_room_for = excerpt(prose, "sections")

    assert all(words in text for words in ("Sell things.", "Use SQLite.", "One table."))
    assert "History" not in text and no_room_for == ("History",)
    assert rules == ("Ids must stay stable:\n- a\n- b",)


def test_prose_with_no_heading_to_point_to_goes_in_whole():
    assert excerpt(LONG, "gsd") == (LONG.strip(), (), ())


def test_the_order_of_work_is_left_out_but_not_the_rules_within_it():
    prose = (
        "## Dependencies & Execution Order\n\n- T002 must follow T001\n- Never edit `gen/`\n\n"
        "### Within Each Story\n\n- Tests first\n\n"
        "## Implementation Strategy\n\nWrap the old client."
    )
    text, rules, no_room_for = excerpt(prose, "speckit")

    assert "T002" not in text and "Tests first" in text and "Wrap the old client." in text
    assert (rules, no_room_for) == (("- Never edit `gen/`",), ())


def test_a_rule_from_a_long_section_keeps_its_numbered_list():
    prose = f"## Design\n\n{LONG}\n\nA handler must:\n\n1. Log\n2. Retry\n\nIt is small."

    assert excerpt(prose, "sections").rules == ("A handler must:\n1. Log\n2. Retry",)
