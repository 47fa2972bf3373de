import pytest

from planrun.secrets.file_names import is_secret_by_name
from planrun.secrets.scanner import Scanner
from tests.support import made_up

PLAIN = Scanner({}, [])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"Used {made_up.GITHUB_TOKEN}.", "Used [masked]."),
        (f"{made_up.GITHUB_TOKEN}longer and", "[masked] and"),
        (f"`{made_up.ANTHROPIC_KEY}`, {made_up.AWS_KEY}", "`[masked]`, [masked]"),
        (f"a\n{made_up.PRIVATE_KEY}b", "a\n-----[masked]-----END RSA PRIVATE KEY-----\nb"),
        ("psql postgres://me:hunter2@db/x", "psql postgres://me:[masked]@db/x"),
        ("DEPLOY_TOKEN=a1b2c3d4e5 make", "DEPLOY_TOKEN=[masked] make"),
        ('{"apiKey": "a1b2c3d4e5"}', '{"apiKey": "[masked]"}'),
        ("deploy --api-key a1b2c3d4e5 now", "deploy --api-key [masked] now"),
        ("curl -H 'Authorization: Bearer a1b2c3d4e5'", "curl -H 'Authorization: Bearer [masked]'"),
        (
            "mysql -uroot -pS3same db; redis://:pw1@h",
            "mysql -uroot -p[masked] db; redis://:[masked]@h",
        ),
        ("curl -u me:opensesame x", "curl -u me:[masked] x"),
    ],
)
def test_a_secret_is_masked_whole_and_the_rest_stays(text, masked):
    assert PLAIN.mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Refresh the token when the password changes: see auth.py",
        "TOKEN=$GITHUB_TOKEN ./deploy --token ${OTHER_1}",
        "tests/test_auth.py::test_token_2fa[sha256] at 3f786850e387550fdab836ed7e6dc881de23001b",
        "task-runner-configuration-v2 uses scikit-learn and risk-assessment-module-2024",
        'if "-----BEGIN RSA PRIVATE KEY-----" in pem: parse(pem)',
        "https://example.com:8080/a@b",
        "The password is argon2id hashed; auth: oauth2-proxy; key=utf8mb4_bin; run -u 1000:100000",
        ".task-admin-dashboard-overview-panel { top: 0 } GGACCATTGACCATTGACCATTGA",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert (PLAIN.mask(text), list(PLAIN.secrets_in(text))) == (text, [])


def test_the_values_of_variables_and_files_are_known_by_their_names(tmp_path):
    (tmp_path / "a").write_text(
        "export DB_PASS='from a file'\nURL=db://u:in-the-url@h\nNAME=shop\n"
    )
    (tmp_path / "b").write_text("9f8e7d6c5b4a39281706\n")
    env = {"MY_TOKEN": made_up.PASSWORD, "GIT_AUTHOR_NAME": "Tester Name", "PGPASSWORD": "postgres"}
    env |= {"AUTH_PROVIDER": "google-oauth2"}
    env |= {"SSH_AUTH_SOCK": "/tmp/agent.1", "STRIPE_PUBLISHABLE_KEY": "pk_for_everyone"}
    scanner = Scanner(env, [tmp_path / "a", tmp_path / "b", tmp_path / "gone"])
    secrets = [made_up.PASSWORD, "from a file", "in-the-url", "9f8e7d6c5b4a39281706"]
    others = "shop, Tester Name, postgres, google-oauth2, /tmp/agent.1, pk_for_everyone"

    assert scanner.mask(", ".join([*secrets, others])) == "[masked], " * 4 + others
    found = scanner.secrets_in("\n".join(reversed(secrets)))
    assert [(each.kind, each.line) for each in found] == [("the value of MY_TOKEN", 4)]


RANDOM = "9f8a7c6e5d4b3a2f1e0d9c8b7a6f5e4d"


@pytest.mark.parametrize(
    ("name", "value", "text", "is_found"),
    [
        ("DB_PASSWORD", "Tr0ub4d", "db = 'Tr0ub4d'", True),
        ("DB_PASSWORD", "xK!mZ#pq", "db = 'xK!mZ#pq'", True),
        ("DB_PASSWORD", "a1b2c3", "sha1 = 'ffa1b2c3ff'", False),
        ("DB_PASSWORD", "Test12!", "login('Test12!')", False),
        ("DB_PASSWORD", "s3cret", "login('s3cret')", False),
        ("SENTRY", RANDOM, RANDOM, True),
        ("SENTRY_DSN", f"https://{RANDOM}@host/1", RANDOM, True),
        ("UPSTREAM", f"{RANDOM}01234567", f"{RANDOM}01234567", False),
        ("INVOCATION_ID", RANDOM, RANDOM, False),
        ("NODE_CHECKSUM", RANDOM, RANDOM, False),
        ("VIRTUAL_ENV", f"envs/{RANDOM}", f"envs/{RANDOM}", False),
    ],
)
def test_a_short_or_oddly_named_value_counts_unless_it_may_be_chance(name, value, text, is_found):
    assert any(Scanner({name: value}, []).secrets_in(text)) == is_found


def test_a_value_of_several_lines_is_masked_where_a_log_indents_it():
    scanner = Scanner({"SIGNING_KEY": f"{RANDOM}\n{RANDOM[::-1]}\n"}, [])

    assert scanner.mask(f"    {RANDOM}\n    {RANDOM[::-1]}\n") == "    [masked]\n    [masked]\n"
    assert not any(scanner.secrets_in(RANDOM))


def test_only_an_unmistakable_secret_counts_against_a_file():
    text = f"url = 'postgres://u:postgres@db'\npassword = 'test1234'\n'{made_up.GITHUB_TOKEN}'"

    text += f"\nsk-ant-your-api-key-goes-here, {made_up.AWS_KEY[:13]}EXAMPLE, ACCA{'TG' * 8}"

    assert list(PLAIN.secrets_in(text)) == [("a GitHub token", made_up.GITHUB_TOKEN, 3)]


def test_what_is_public_anyway_is_not_masked():
    text = f"{made_up.AWS_KEY} {made_up.GITHUB_TOKEN}"

    assert PLAIN.mask(text, public=f"use {made_up.AWS_KEY}") == f"{made_up.AWS_KEY} [masked]"


def test_secrets_are_told_from_examples_and_code_by_name():
    secret = [".env", "api/.env.local", "prod.env", "id_rsa", "tls/server.key", ".netrc"]
    others = [".env.example", "example.env", ".env.d.ts", "id_rsa.pub", "env.py", "ca.pem", "key"]

    assert [path for path in (*secret, *others) if is_secret_by_name(path)] == secret
