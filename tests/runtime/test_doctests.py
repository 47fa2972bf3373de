import pytest

from planrun.runtime.proof import python_doctests, rust_doctests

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


DOCSTRING = '    r"""Größe.\n\n    >>> A().size\n    4\n    """\n'
GETTER = "    @property\n    def size(self):\n"
SETTER = "\n    @size.setter\n    def size(self, size): ...\n"
INDENTED = DOCSTRING.replace("    ", "        ")
PYTHON = f"class A:\n{DOCSTRING}{GETTER}{INDENTED}        return old\n{SETTER}"


@pytest.mark.parametrize("edit", [("4", "5"), (INDENTED, ""), (f":\n{DOCSTRING}", ":\n")])
def test_a_python_example_that_is_changed_or_deleted_is_put_back_as_it_was_written(edit):
    code = PYTHON.replace("old", "fresh")

    assert python_doctests.with_old_doctests(code.replace(*edit), PYTHON) == code
