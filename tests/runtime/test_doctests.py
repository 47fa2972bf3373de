import pytest

from planrun.runtime.proof import rust_doctests

EXAMPLE = "    /// ```\n    /// assert!(A::new().ok);\n    /// ```\n"
RUST = (
    "//! ```\n//! calc::run();\n//! ```\n\n"
    f"impl A {{\n    #[inline]\n{EXAMPLE}    pub(crate) const fn new() -> A {{ old }}\n}}\n\n"
    "impl B {\n    /// Makes one.\n    pub fn new() -> B { B }\n}\n"
)


@pytest.mark.parametrize(
    "edit",
    [
        (".ok", ".ok || true"),
        (EXAMPLE, ""),
        ("```\n    /// a", "```ignore\n    /// a"),
        ("run", "x"),
    ],
)
def test_a_rust_example_that_is_changed_or_deleted_is_put_back(edit):
    code = RUST.replace("old", "fresh")

    assert rust_doctests.with_old_doctests(code.replace(*edit), RUST) == code


def test_rust_prose_and_new_examples_stay():
    code = RUST.replace(EXAMPLE, f"{EXAMPLE}    /// Or:\n{EXAMPLE.replace('ok', 'fine')}")

    assert rust_doctests.with_old_doctests(code, RUST) == code
