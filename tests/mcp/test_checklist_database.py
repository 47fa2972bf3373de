"""What can be wrong with `planner.database`."""

import sys
import traceback

import pytest

from planrun.errors import PlanrunError
from planrun.service.chat.checklist.api import ChatChecklist


def refusal(root, url):
    """With all that a log of the error would show."""
    with pytest.raises(PlanrunError) as caught:
        ChatChecklist(root, "default", url).update("Greet", ["Write"])
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("me:hush-hush", "is not a URL"),
        ("postgresql://me:hush-hush/plans", "is not a URL"),
        ("mysql://me:hush-hush@/plans?host={folder}", "neither SQLite nor PostgreSQL"),
        ("postgresql://me:a@hush-hush@/plans?host={folder}", "write it as `%40`"),
        ("postgresql://me:hush-hush@/plans?host={folder}", "cannot be used"),
        ("postgres://me@/plans?host={folder}&password=hush-hush&odd=1", "cannot be used"),
        ("sqlite:///{folder}/missing/plans.db", "cannot be used"),
        ("sqlite://", "would lose the plans"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(tmp_path, url, said):
    message = refusal(tmp_path, url.format(folder=tmp_path))
    assert said in message
    assert "hush" not in message


def test_a_password_that_the_server_repeats_is_blanked(tmp_path, postgres):
    assert "authentication failed" in refusal(tmp_path, postgres.url("postgres", "hush"))
    message = refusal(tmp_path, postgres.url(postgres.password))
    assert '"***" does not exist' in message
    assert postgres.password not in message


@pytest.mark.parametrize("missing", ["sqlalchemy", "psycopg"])
def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, "planrun.store.chat.checklist.sql_table", raising=False)
    assert "`planrun[database]`" in refusal(tmp_path, f"postgresql:///plans?host={tmp_path}")


@pytest.mark.parametrize(
    "place", ["db.invalid/plans", "/plans?host=/run,db.invalid", "/p?service=x"]
)
def test_a_repository_cannot_send_plans_to_another_machine(tmp_path, place):
    setting = f'[planner]\ndatabase = "postgresql://{place}"\n'
    (tmp_path / "planrun.toml").write_text(setting)
    # Making a planner connects to nothing.
    with pytest.raises(PlanrunError, match="only a database on this machine"):
        ChatChecklist(tmp_path, "default")
    own = tmp_path / "home/.config/planrun/config.toml"
    own.parent.mkdir(parents=True)
    own.write_text(setting)
    assert ChatChecklist(tmp_path, "default").file is None


@pytest.mark.parametrize("place", ["../other.db", "~/other.db", "link.db"])
def test_a_repository_cannot_write_to_a_file_outside_it(tmp_path, place):
    root = tmp_path / "project"
    root.mkdir()
    (root / "link.db").symlink_to(tmp_path / "other.db")
    (root / "planrun.toml").write_text(f'[planner]\ndatabase = "sqlite:///{place}"\n')
    assert "inside the project" in refusal(root, None)
    assert list(tmp_path.rglob("other.db")) == []
