import pytest

from planrun.runtime.proof import edited_tests, rust_modules
from planrun.runtime.test_files import is_test_file

TESTS = "import calc\n\n\nclass TestA:\n    def test_a(self):\n        assert calc.a\n"


@pytest.mark.parametrize(
    "path",
    ["tests/data/a.sql", "a/__snapshots__/b.snap", "fixtures/a.json", "a.spec.ts", "spec/a.rb"],
)
def test_tests_and_their_data_are_known_by_path(path):
    assert is_test_file(path)


@pytest.mark.parametrize(
    "path", ["api_spec.py", "app/spec/a.go", "app/fixtures/a.json", "contest.py"]
)
def test_code_is_not(path):
    assert not is_test_file(path)


@pytest.mark.parametrize(
    ("added", "only_adds", "patches"),
    [
        ("    def test_b(self):\n        doc = {}\n        doc['a'] = 1", True, False),
        ("def test_b():\n    calc.a = 1", True, True),
        ("def test_b():\n    calc.TABLE['a'] = 1", True, True),
        ("def test_b(monkeypatch):\n    monkeypatch.setattr(calc, 'a', 1)", True, False),
        ("    def test_a(self): ...", False, False),
        ("@pytest.fixture(autouse=True)\ndef test_b(): ...", False, False),
        ("import os\ndef test_b():\n    parse('a.b = 1')", True, False),
        ("import fake as calc", False, False),
        ("def test_b(:", False, False),
    ],
)
def test_how_far_an_addition_to_a_test_file_reaches(added, only_adds, patches):
    assert edited_tests.only_adds_python_tests(TESTS, TESTS + added) is only_adds
    assert edited_tests.may_patch_the_code(TESTS, TESTS + added) is patches


@pytest.mark.parametrize(
    "tests",
    [
        "#[cfg(test)]\nmod tests {\n    fn a() {\n    }\n}\n",
        "#[cfg(all(test, unix))]\n#[allow(unused)]\nmod tests {\n}\n",
        "#[cfg(test)]\nmod tests;\n",
        "#[test]\nfn a() {\n    b();\n}\n",
    ],
)
def test_rust_tests_are_parted_from_the_code_around_them(tests):
    assert rust_modules.tests_in(f"fn b() {{\n}}\n{tests}fn c() {{\n}}\n") == tests
