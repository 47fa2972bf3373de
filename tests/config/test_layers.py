import tomllib

import pytest

from planrun.config.layers import load_settings
from planrun.config.problems import SettingsError


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "planrun").mkdir()

    def load(user="", project="", plan=None, flags=None):
        (tmp_path / "planrun" / "config.toml").write_text(user.replace("ROOT", str(tmp_path)))
        data = project if isinstance(project, bytes) else project.encode()
        (tmp_path / "planrun.toml").write_bytes(data)
        return load_settings(tmp_path, plan, flags)

    return load


def test_later_layers_win_key_by_key(load):
    settings = load(
        user='retries = 1\ntimeout = "5m"\n[roles.reviewer]\nagent = "a"\nmodel = "m"',
        project='retries = 2\nland = "ask"\nagent = "p"\n[roles.reviewer]\nagent = "b"',
        plan={"retries": "unlimited", "agent": "q"},
        flags={"agent": "f"},
    )

    assert (settings.retries, settings.timeout_s, settings.land) == ("unlimited", 300, "ask")
    assert settings.agent == "f"
    assert (settings.roles.reviewer.agent, settings.roles.reviewer.model) == ("b", "m")


def test_a_repository_or_plan_can_only_tighten_what_agents_may_do(load):
    user = 'approval = "external"\nallow = ["ls"]\ndeny = ["rm"]'
    loosened = load(user, 'approval = "all"\nallow = ["curl"]\ndeny = []', {"deny": ["ssh"]})
    assert (loosened.approval, loosened.allow, loosened.deny) == ("external", ["ls"], ["rm", "ssh"])

    assert load(user, 'approval = "ask"', {"approval": "ai"}).approval == "ask"
    assert load("", 'approval = "ai"').approval is None
    assert load(user, 'approval = "ask"', flags={"approval": "all"}).approval == "all"
    assert load('[repositories."ROOT"]\nallow = ["make"]').allow == ["make"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("chekcs = []", "The nearest known key is `checks`"),
        (
            "[agents.a]\ncomand = []",
            "`agents.a.comand` is not a setting. The nearest known key is `command`",
        ),
        ("[roles.reveiwer]", "The nearest known key is `reviewer`"),
        ('checks = "pytest"', "`checks` must be a list"),
        ('timeout = "soon"', "write a duration"),
        ("retries = -1", "a whole number from 0"),
        ("parallel = 9", "less than or equal to 8"),
        ('copy = ["../x"]', "inside the repository"),
        ('commit_message = "{title.__class__}"', "is not a field"),
        ('[repositories."/x"]\nallow = ["sh"]', "`repositories` is not a setting"),
        ("checks = [", "cannot be read as TOML"),
        ("agent = ‘a", "It has a curly quote"),
        ("# Don’t\nagent = a", ". Mend it."),
        ("[mcp]\nchecks = []", "`checks`, at the top level: move it above any table"),
        ('[agents]\ncommand = ["a"]', "`agents.command` must be a table"),
        ("[agents.a]", "`agents.a.command` is missing"),
        ("checks = [1]", "Each entry of `checks` must be text"),
        ('archive = "yes"', "must be true or false"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_cause(load, text, said):
    with pytest.raises(SettingsError, match=r"planrun\.toml") as raised:
        load(project=text)
    assert said in str(raised.value)


@pytest.mark.parametrize("plan", [{True: 1}, {"agents": {1: {"command": ["a"]}}}])
def test_a_key_that_yaml_reads_as_no_text_is_to_be_quoted(load, plan):
    with pytest.raises(SettingsError, match="front matter: A key must be text"):
        load(plan=plan)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" = ", "\t=\t").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, saved):
    settings = load(project=saved('checks = ["echo café"]\nretries = 1\n'))

    assert (settings.checks, settings.retries) == (["echo café"], 1)


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_a_garbled_setting_is_refused_but_a_garbled_comment_is_not(load, bom):
    comment = bom + b"# It\x92s for the caf\xc3\xa9\n"
    assert load(project=comment + b'checks = ["make"]').checks == ["make"]
    with pytest.raises(SettingsError, match=r"line 2 is garbled\. Line 1 has"):
        load(project=comment + 'checks = ["ls café"]'.encode())


@pytest.mark.parametrize(
    ("user", "plan", "proof"),
    [
        ("", False, "off"),
        ('proof = "required"', "off", "required"),
        ('proof = "off"', "report", "report"),
    ],
)
def test_a_plan_cannot_loosen_the_proof_that_the_user_has_set(load, user, plan, proof):
    assert load(user=user, plan={"proof": plan}).proof == proof


@pytest.mark.parametrize(
    ("user", "shared", "expected"),
    [
        ("off", "auto", "auto"),
        ("auto", "required", "required"),
        ("auto", "off", "auto"),
        ("required", "auto", "required"),
    ],
)
def test_a_repository_or_plan_can_only_make_the_sandbox_stricter(load, user, shared, expected):
    own = f'sandbox.mode = "{user}"'

    assert load(own, project=f'sandbox.mode = "{shared}"').sandbox.mode == expected
    assert (
        load(own, plan={"sandbox": {"mode": shared != "off" and shared}}).sandbox.mode == expected
    )


def test_grants_add_up_and_are_only_the_users(load):
    here = '[repositories."ROOT".sandbox]\nwrite = ["b"]\n'
    here += '[repositories."/other".sandbox]\nread = ["c"]'
    sandbox = load(f'sandbox.write = ["a"]\n{here}', project='sandbox.write = ["/"]').sandbox

    assert (sandbox.write, sandbox.read) == (["a", "b"], [])


@pytest.mark.parametrize(("user", "land"), [('land = "ask"', "ask"), ("", "pr")])
def test_a_repository_cannot_choose_a_push_for_a_user_who_wants_to_be_asked(load, user, land):
    assert load(user=user, project='land = "pr"').land == land


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ('land = "ask"', 'land = "auto"'),
        ('land = "pr"', 'land = "auto"'),
        ('land = "ask"', 'land = "pr"'),
        ('review = "final"', 'review = "off"'),
        ('review = "task"', 'review = "final"'),
        ('deviations = "confirm"', 'deviations = "note"'),
        ("budget = 5", "budget.usd = 50"),
        ('budget = {tokens = 9, time = "1h"}', 'budget = {tokens = 99, time = "unlimited"}'),
        ("mcp.delegation = false", "mcp.delegation = true"),
        ('extra_checks = ["audit"]', "extra_checks = []"),
    ],
)
def test_the_stricter_of_the_users_rule_and_the_repositorys_holds(load, strict, loose):
    assert load(strict, loose) == load(loose, strict) == load(strict) != load(loose)
    assert load(strict, plan=tomllib.loads(loose)) == load(strict)


def test_a_repository_can_add_to_the_users_reviewers_and_budget_but_take_nothing_away(load):
    user = 'budget.tokens = 9\nreviewers.audit.command = ["audit"]'
    project = 'budget = 5\nreview = "off"\n[reviewers]\nown.agent = "a"\n'
    settings = load(user, project + 'audit = {command = ["true"], required = false}')

    assert (settings.budget.usd, settings.budget.tokens, settings.review) == (5, 9, "final")
    assert settings.reviewers["audit"] == load(user).reviewers["audit"]
    assert settings.reviewers["own"].agent == "a"


def test_the_user_can_make_an_exception_for_one_repository_or_one_run(load):
    assert load('land = "ask"\n[repositories."ROOT"]\nland = "auto"').land == "auto"
    assert load('land = "ask"', flags={"land": "auto"}).land == "auto"


def test_a_budget_for_one_repository_keeps_the_limits_that_it_does_not_name(load):
    budget = load('budget = {usd = 5, tokens = 9}\n[repositories."ROOT"]\nbudget = 50').budget
    assert (budget.usd, budget.tokens) == (50, 9)
