import pytest

from planrun.config.copied_files import files_to_copy


@pytest.mark.parametrize("pattern", [".*", "**.env", "./", "**/.env", ".env/"])
def test_any_pattern_can_be_copied_and_none_brings_the_git_folder(tmp_path, pattern):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".env").touch()
    (tmp_path / ".git/.env").touch()

    assert list(files_to_copy(tmp_path, [pattern])) == [tmp_path / ".env"]
