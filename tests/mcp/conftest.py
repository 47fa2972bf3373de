import pytest

from tests.support.postgres import postgres_cluster


@pytest.fixture(autouse=True)
def own_home(tmp_path, bin_folder, monkeypatch):
    """The service reads the user's settings, and these tests call it in this process."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home/.local/state"))
    monkeypatch.setenv("PATH", str(bin_folder))
    monkeypatch.delenv("PLANRUN_RUN", raising=False)


@pytest.fixture(scope="session")
def postgres():
    with postgres_cluster() as cluster:
        yield cluster


@pytest.fixture(params=["files", "sqlite", "postgres"])
def database(request):
    """A value for `planner.database`."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return "sqlite:///plans.db" if request.param == "sqlite" else None
