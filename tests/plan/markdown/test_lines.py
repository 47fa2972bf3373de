from planrun.plan.markdown.lines import split_lines


def test_only_cr_and_lf_end_lines():
    assert split_lines("a\u2028\x0c\r\r\n\nb") == ["a\u2028\x0c\r", "\r\n", "\n", "b"]
