from planrun.repo.trees import Blob, FileChange
from planrun.runtime.effects.verify import diff_digest


def test_a_diff_keeps_the_digest_that_stored_approvals_name():
    changes = [
        FileChange("a", None, Blob("100644", "1")),
        FileChange("é", Blob("120000", "2"), None),
    ]

    assert (
        diff_digest(changes, "plan")
        == "23cfd499825167fcff07b64decebeb3606e9848acf0527664914b6c95634d9bb"
    )
    assert diff_digest([], None) == ""
