"""An upgrade is no edit to a run's settings."""

import json
import sqlite3
from contextlib import closing

import pytest

from planrun import service
from planrun.config.settings import Settings
from planrun.runtime import stored_settings
from tests.support.project import tasks

WRITTEN = {
    "retries": 1,
    "agents": {"own": {"command": ["own"]}},
    "roles": {"tester": {"model": "small"}},
    "reviewers": {"second": {}},
}
GONE = object()
MORE_OR_FEWER = [
    ("telemetry", "on"),
    ("agents.own.env", {"A": "1"}),
    ("roles.tester.effort", "high"),
    ("roles.designer", {"model": None}),
    ("reviewers.second.weight", 2),
    ("idle_timeout", GONE),
    ("budget", GONE),
    ("agents.own.protocol", GONE),
    ("roles.pm", GONE),
    ("reviewers.second.required", GONE),
]
OTHER_DEFAULTS = [("timeout", "45m"), ("budget.time", "8h"), ("reviewers.second.required", False)]
EDITS = [
    {**WRITTEN, "retries": 2},
    {**WRITTEN, "timeout": "5m"},
    {**WRITTEN, "deny": ["rm"]},
    {**WRITTEN, "setup": []},
    {**WRITTEN, "agents": {"own": {"command": ["other"]}}},
    {**WRITTEN, "reviewers": {"second": {}, "third": {}}},
    {**WRITTEN, "reviewers": {"second": {"required": False}}},
    *({key: value for key, value in WRITTEN.items() if key != removed} for removed in WRITTEN),
]


def stored(*, first_format=False):
    values = stored_settings.dump(Settings.model_validate(WRITTEN))
    return {key: value for key, value in values.items() if key != "chosen" or not first_format}


def altered(values, path, value):
    *tables, last = path.split(".")
    table = values
    for name in tables:
        table = table[name]
    if value is GONE:
        del table[last]
    else:
        table[last] = value
    return values


def is_edit(values, written):
    return stored_settings.were_edited(values, Settings.model_validate(written))


@pytest.mark.parametrize("first_format", [False, True])
@pytest.mark.parametrize(("path", "value"), MORE_OR_FEWER)
def test_one_setting_more_or_fewer(path, value, first_format):
    values = altered(stored(first_format=first_format), path, value)
    assert stored_settings.load(values) == Settings.model_validate(WRITTEN)
    assert not is_edit(values, WRITTEN)
    assert [edit for edit in EDITS if not is_edit(values, edit)] == []


@pytest.mark.parametrize(("path", "value"), OTHER_DEFAULTS)
def test_a_changed_default(path, value):
    assert not is_edit(altered(stored(), path, value), WRITTEN)


def test_the_run_keeps_its_old_default_until_the_user_writes_the_new_one():
    values = altered(stored(), "timeout", "45m")
    assert stored_settings.load(values).timeout == "45m"
    assert is_edit(values, {**WRITTEN, "timeout": Settings().timeout})


def test_flags_and_commands_allowed_for_good_are_no_edit():
    values = stored_settings.with_flags(stored(), {"parallel": 2})
    assert not is_edit(values, {**WRITTEN, "parallel": 2, "allow_exact": ["make"]})


def test_a_run_from_another_version_offers_to_adopt_only_a_real_edit(project):
    project.run(tasks("confirm: yes\nshell: `true`"), code=3)
    with closing(sqlite3.connect(project.root / ".git/planrun/journal.db")) as journal, journal:
        [(seq, body)] = journal.execute("SELECT seq, body FROM events ORDER BY seq LIMIT 1")
        event = altered(json.loads(body), "settings.idle_timeout", GONE)
        event = altered(event, "settings.roles.pm.effort", "high")
        event = altered(event, "settings.timeout", "45m")
        journal.execute("UPDATE events SET body = ? WHERE seq = ?", (json.dumps(event), seq))

    def offers_to_adopt():
        path = project.root / "PLAN.md"
        with closing(service.Repository.at(path)) as repository:
            view, _ = service.analyse(service.read_plan(path), path, repository, None)
        return any(action.verb == "amend" for action in view.actions)

    assert not offers_to_adopt()
    project.user_settings('idle_timeout = "1m"')
    assert offers_to_adopt()
    project.planrun("approve", "1")
    assert "completed" in project.planrun("watch")
