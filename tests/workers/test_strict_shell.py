import subprocess
import sys

import pytest

from planrun.workers.shell.strict_shell import strict


def run(script, folder, shell="bash"):
    argv = [shell, "-ec", strict(script, bash=shell == "bash")]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    "script",
    [
        "(exit 7) | tee log",
        "(exit 7) 2>&1 | tee log > /dev/null  # keep a copy",
        "true | (exit 7) | cat\necho on",
        "(exit 7) |& cat && echo on",
        "true && (exit 7) 2>&1 | cat && echo on",
        "(exit 7) | cat || exit $?",
        "(exit 7) && true\necho on",
        "true && (exit 7) && true; echo on",
        "(exit 7) &&\n  true\necho on",
        "for n in 1 2; do (exit 7) && true; done; echo on",
        "if true; then (exit 7) | cat; fi; echo on",
        "if false; then :; elif true; then (exit 7) && :; :; fi",
        "case a in a) (exit 7) | cat ;; esac",
        "f() { (exit 7) | cat; }; f; echo on",
        "(cd . && (exit 7) | cat); echo on",
        "sh <<'END' | cat\nexit 7\nEND\necho on",
        "sh <<'END' && true\nexit 7\nEND\necho on",
        "(exit 7) | cat; exit $?",
        f"{sys.executable} -c 'print(); exit(7)' | head -1 > /dev/null",
        "(exit 7) && true\n# $? is not looked at\necho on",
        "echo é > /dev/null; (exit 7) | cat",
    ],
)
def test_a_failure_on_the_left_fails_the_script(script, tmp_path):
    assert run(script, tmp_path) == (7, "")


@pytest.mark.parametrize("script", ["! true\necho on", "test -e gone && true\necho on"])
@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_condition_on_a_line_of_its_own_must_hold(script, shell, tmp_path):
    assert run(script, tmp_path, shell) == (1, "")


@pytest.mark.parametrize(
    "script",
    [
        "yes on | head -1",
        f"{sys.executable} -c 'for _ in range(99999): print(\"on\")' | head -1",
        f"{sys.executable} -c 'for n in range(99999): print(n)' | grep -q 1 && echo on",
        "yes | grep -q y && echo on",
        "while :; do echo on; done | head -1",
        "false | cat || true; echo on",
        "{ false || true; } | cat; echo on",
        "false && true || echo on",
        "! false | grep -q x\necho on",
        "! false && echo on",
        "if false | true; then echo on; fi",
        "while false && true; do :; done; echo on",
        "n=$(grep x /dev/null | wc -l); [ $n = 0 ] && echo on",
        "false && exit 1\necho on",
        "false && { echo found; exit 1; }\necho on",
        "for n in 1 2; do [ $n = 1 ] && echo on; true; done",
        "false && true\n[ $? = 1 ] && echo on",
        "false | true\n[ ${PIPESTATUS[0]} = 1 ] && echo on",
        "set +e; false | cat; false && true; echo on",
        "false && true &\necho on",
        "[[ a = a && b = b ]] && echo 'on' | cat",
        "cat <<END | cat\non\nEND",
        "cat > a <<END && cat a\non\nEND\n",
        "echo 'a | b && c' > /dev/null; echo on",
    ],
)
def test_what_is_no_failure_stays_none(script, tmp_path):
    assert run(script, tmp_path) == (0, "on\n")
