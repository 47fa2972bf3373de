import subprocess

import pytest

from planrun.workers.forges import ENVIRONMENT, Published, PullRequest, publish
from planrun.workers.remote_address import address_of
from tests.support.forge import install_forge

REQUEST = PullRequest("planrun/a", "main", "Plan", "Report", "/remote.git", "/remote.git")
each_tool = pytest.mark.parametrize("name", ["gh", "glab"])


def call_in(project):
    def call(argv, stdin):
        env = project.env | ENVIRONMENT
        done = subprocess.run(argv, input=stdin.encode(), env=env, capture_output=True)
        said = done.stdout + (done.stderr if done.returncode else b"")
        return done.returncode == 0, said.decode()

    return call


def published(project, remote=None, call=None, **fields):
    urls = {"push_url": remote, "base_url": remote} if remote else {}
    request = REQUEST._replace(**urls | fields)
    return publish(request, call or call_in(project), project.env["PATH"])


def install_script(project, name, script):
    path = project.scratch / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    project.env["PATH"] += f":{project.scratch}"


def flag(argv, name):
    return argv[argv.index(name) + 1]


@each_tool
def test_a_branch_gets_one_request_whose_body_is_kept_up_to_date(project, name):
    forge = install_forge(project, name)
    first = published(project, title="--fill\nit")
    [request] = forge.requests
    assert first == Published(request["url"], "")
    said = [request[key] for key in ("branch", "base", "title", "body")]
    assert said == ["planrun/a", "main", "--fill it", "Report"]

    assert published(project, body="Fixed", url=first.url) == first
    assert [each["body"] for each in forge.requests] == ["Fixed"]

    forge.change(base="release")
    assert published(project, body="After a crash") == first
    assert [each["body"] for each in forge.requests] == ["After a crash"]


@each_tool
def test_a_request_that_was_ended_is_neither_updated_nor_replaced(project, name):
    forge = install_forge(project, name)
    url = published(project).url
    for known, change in [
        ("", {"state": "merged"}),
        (url, {"state": "closed"}),
        (url, {"state": "closed", "branch": "renamed"}),
    ]:
        forge.change(**change)
        result = published(project, body="Fixed", url=known)
        assert not result.url
        assert result.problem.startswith(f"{url} was {change['state']}")
    assert [each["body"] for each in forge.requests] == ["Report"]

    by_hand = published(project).url
    assert published(project, body="Fixed", url=url) == Published(by_hand, "")
    assert [each["body"] for each in forge.requests] == ["Report", "Fixed"]


@pytest.mark.parametrize(
    ("name", "repository", "head"),
    [
        ("gh", "github.com/team/app", "me:planrun/a"),
        ("glab", "https://gitlab.com/team/app", "https://gitlab.com/me/app"),
    ],
)
def test_a_fork_has_a_request_of_its_own(project, name, repository, head):
    forge, host = install_forge(project, name), "github.com" if name == "gh" else "gitlab.com"
    remote, fork = f"https://me:made-up@{host}/team/app.git", f"git@{host}:me/app.git"
    from_fork = published(project, remote, push_url=fork)
    assert flag(forge.calls[-1], "--head") == head
    assert published(project, remote).url != from_fork.url
    assert published(project, remote, push_url=fork, body="Fixed") == from_fork
    assert [(r["fork"], r["body"]) for r in forge.requests] == [("me", "Fixed"), ("", "Report")]
    assert {flag(argv, "--repo") for argv in forge.calls} == {repository}
    assert "made-up" not in str(forge.calls)


@each_tool
def test_a_long_body_is_cut_and_says_so(project, name):
    forge = install_forge(project, name)
    assert not published(project, title="t" * 300, body="Start\0\ud800" + "é" * 200_000).problem
    [request] = forge.requests
    notice, rest = request["body"].split("\n\n")
    assert "was cut" in notice
    assert rest.startswith("Start?" + "é" * 30_000)
    assert len(request["title"]) == 255


def test_a_body_gives_gitlab_no_orders(project):
    forge = install_forge(project, "glab")
    assert not published(project, body="-").problem
    published(project, body="/merge\r\n/label ~a\n/usr/bin/make failed")
    assert forge.requests[0]["body"] == "\\/merge\n\\/label ~a\n/usr/bin/make failed"


def test_the_host_chooses_the_tool(project):
    gh, glab = install_forge(project, "gh"), install_forge(project, "glab")
    published(project, "ssh://git@gitlab.corp.example:2222/a/b/c.git", branch="named")
    assert not gh.calls
    published(project, "git@code.example:a/b", branch="unnamed")
    gh.refuse(list="not a GitHub host")
    published(project, "git@code.example:a/b", branch="not-gh")
    assert "not GitHub or GitLab" in published(project, "git@bitbucket.org:a/b").problem
    assert [each["branch"] for each in gh.requests] == ["unnamed"]
    assert [each["branch"] for each in glab.requests] == ["named", "not-gh"]


def test_an_alias_in_the_settings_of_ssh_is_looked_up(project):
    forge = install_forge(project)
    install_script(project, "ssh", '[ "$*" = "-G work" ] && echo hostname ssh.github.com')
    published(project, "work:team/app.git")
    assert flag(forge.calls[-1], "--repo") == "github.com/team/app"


def test_without_the_tool_it_says_where_to_open_the_request(project):
    github = published(project, "https://made-up@github.com/a/b", push_url="git@github.com:me/b")
    assert github == Published(
        "",
        "There is no `gh` on PATH. Open a pull request from planrun/a into main at "
        "https://github.com/a/b/compare/main...me:planrun/a?expand=1",
    )
    assert published(project, "git@gitlab.com:a/b.git").problem.endswith(
        "https://gitlab.com/a/b/-/merge_requests/new?merge_request%5Bsource_branch%5D=planrun%2Fa"
        "&merge_request%5Btarget_branch%5D=main"
    )
    assert "no `gh` or `glab` on PATH" in published(project).problem


def test_a_failure_gives_its_cause_without_credentials(project):
    forge, remote = install_forge(project), "https://me:made%2Dup@github.com/a/b"
    forge.refuse(list=f"{remote} refused made-up")
    problem = published(project, remote).problem
    assert problem.startswith("`gh pr list` failed: https://github.com/a/b refused ***. Open a")
    forge.refuse(create="HTTP 403")
    assert "HTTP 403. Open a" in published(project).problem
    assert not forge.requests

    forge.refuse(edit="HTTP 502")
    url = published(project).url
    result = published(project)
    assert result.url == url
    assert result.problem.endswith(
        f"502. The branch is pushed; edit the description by hand at {url}"
    )


def test_a_request_is_found_if_the_answer_to_opening_it_was_lost(project):
    forge = install_forge(project)

    def call(argv, stdin):
        answer = call_in(project)(argv, stdin)
        return (False, "timed out") if "create" in argv else answer

    assert published(project, call=call) == Published(forge.requests[0]["url"], "")


def test_a_tool_that_prints_the_same_for_every_call(project):
    url = "https://forge.example/pull/7"
    install_script(project, "gh", f'echo $2 >> "$OUT/verbs"; echo {url}')
    assert published(project) == published(project, url=url) == Published(url, "")
    assert project.lines_in("verbs") == ["list", "create", "list", "view", "edit"]
    for script in ("true", "echo '[1, {}]'"):
        install_script(project, "gh", script)
        assert "gave no address" in published(project).problem


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("git@github.com:a/b.js.git", "https://github.com/a/b.js"),
        ("host:/a/b/", "https://host/a/b"),
        ("ssh://git@host:2222/a/b/c.git", "https://host/a/b/c"),
        ("http://me:p@ss@host:8080/a/b.git/", "http://host:8080/a/b"),
        ("https://me:pa/ss@host/a/b", None),
        ("file:///srv/a/b.git", None),
        ("../a:b/c", None),
        ("host:b.git", None),
    ],
)
def test_the_page_of_a_remote(url, page):
    address = address_of(url)
    assert (address and address.url) == page
