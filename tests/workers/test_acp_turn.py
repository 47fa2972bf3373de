import json
import threading
import time

import pytest

from planrun.workers.acp.transcript import KEPT_BYTES
from planrun.workers.acp.transport import LONGEST_LINE_BYTES
from planrun.workers.acp.turn import MOST_FOLLOW_UPS, run_turn
from planrun.workers.acp.types import Decision, Turn, Usage
from planrun.workers.agents.profiles import PROFILES, Agent
from planrun.workers.process.handle import Command, Supervised
from tests.support.acp_agent import command_for
from tests.support.machine import wait_for


class Bench:
    """A host that records what it is told, with a lane and a scripted agent."""

    def __init__(self, scratch, bin_folder):
        self.scratch, self.lane = scratch, scratch / "lane"
        self.lane.mkdir()
        self.env = {"PATH": str(bin_folder), "HOME": str(scratch), "OUT": str(scratch)}
        self.process = Supervised(scratch / "process")
        self.activities, self.requests, self.deviations, self.usages = [], [], [], []
        self.decide = lambda request: Decision(True)
        self.stop_wanted = lambda: False
        self.activity, self.usage = self.activities.append, self.usages.append
        self.deviation = self.deviations.append

    def permit(self, request):
        self.requests.append(request)
        return self.decide(request)

    def play(self, *steps, command=None, model=None, profile=None, **turn):
        scripted = command is None
        command = command or command_for(steps, self.scratch / "script.json")
        self.process.start(Command(command, self.lane, self.env, relay=True))
        if scripted:
            # A slow start must not use up a test's short timeout.
            wait_for((self.scratch / "received---").exists, "the agent starts")
        agent = Agent("mine", "acp", tuple(command), model, profile)
        try:
            return run_turn(self.process, agent, Turn("Do it.", self.lane, **turn), self)
        finally:
            wait_for(lambda: not self.process.alive, "the supervisor ends")
            assert self.process.exit is not None

    @property
    def transcript(self):
        return (self.process.folder / "transcript.log").read_text()

    @property
    def received(self):
        return list(map(json.loads, (self.scratch / "received---").read_text().splitlines()))

    def sent(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    @property
    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.sent("session/prompt")]

    @property
    def answers(self):
        return [message["result"]["outcome"] for message in self.received if "result" in message]


@pytest.fixture
def bench(tmp_path, bin_folder):
    return Bench(tmp_path, bin_folder)


def test_a_turn_edits_runs_and_reports(bench):
    steps = [{"content": "Greet", "status": "in_progress"}, {"content": "Test"}]
    result = bench.play(
        {"say": "First I write."},
        {"update": {"sessionUpdate": "plan", "entries": steps}},
        {"edit": "a.txt", "text": "hello\n"},
        {"run": "bash -lc 'cat a.txt'"},
        {"usage": [10, 2], "cost": 0.5},
        {"say": "All \x1b[31m"},
        {"say": "done."},
    )
    assert (result.status, result.message) == ("ended", "All \x1b[31mdone.")
    edit, command = bench.requests
    assert (edit.kind, edit.paths) == ("edit", (str(bench.lane / "a.txt"),))
    assert "+hello" in edit.diff
    assert (command.kind, command.command) == ("command", "cat a.txt")
    assert [answer["optionId"] for answer in bench.answers] == ["allow_once"] * 2
    assert bench.activities == ["1/2 Greet", "1/2 Greet · editing a.txt", "1/2 Greet · $ cat a.txt"]
    assert bench.usages[-1] == Usage(10, 2, 0.5)
    for line in ("[agent] First I write.", "[allowed] cat a.txt", "hello", "[agent] All done."):
        assert line in bench.transcript


def test_a_file_that_is_named_in_two_ways_is_shown_once(bench):
    call = {"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "edit"}
    named = {"locations": [{"path": str(bench.lane / "a.txt")}], "rawInput": {"path": "a.txt"}}
    bench.play({"update": call | named})
    assert bench.activities == ["editing a.txt"]


def test_a_tools_progress_bar_is_one_line_of_the_transcript(bench):
    call = {"sessionUpdate": "tool_call", "status": "completed", "rawOutput": "10%\r90%\nok"}
    bench.play({"update": call}, {"say": "Done."})
    assert "[completed] 90%\n    ok\n" in bench.transcript


def test_an_instruction_interrupts_the_agent_and_reaches_it(bench):
    bench.decide = lambda request: Decision(False, "Use make.")
    result = bench.play(
        {"usage": [1, 1]},
        {"run": "touch no", "if_denied": [{"say": "Hm."}, {"stop": "end_turn"}]},
        {"say": "Used make."},
    )
    assert result.status == "ended"
    assert not (bench.lane / "no").exists()
    assert bench.answers[0]["optionId"] == "reject_once"
    assert bench.sent("session/cancel")
    assert "touch no\nUse make." in bench.prompts[1]


@pytest.mark.parametrize("reason", ["end_turn", "cancelled"])
def test_an_agent_that_gives_up_at_a_denial_is_prompted_to_go_on(bench, reason):
    bench.decide = lambda request: Decision(False)
    result = bench.play(
        {"usage": [1, 2]}, {"run": "a"}, {"stop": reason}, {"usage": [3, 4]}, {"say": "Done."}
    )
    assert (result.status, result.message) == ("ended", "Done.")
    assert bench.usages[-1] == Usage(4, 6)


def test_an_agent_that_goes_on_by_itself_is_not_prompted_again(bench):
    bench.decide = lambda request: Decision(False)
    assert bench.play({"run": "a"}, {"say": "Done without."}).status == "ended"
    assert bench.prompts == ["Do it."]


def test_prompting_after_denials_is_bounded(bench):
    bench.decide = lambda request: Decision(False)
    result = bench.play(*[{"run": "a"}, {"stop": "cancelled"}] * 50)
    assert (result.status, len(bench.prompts)) == ("failed", 1 + MOST_FOLLOW_UPS)


def test_requests_wait_together_and_their_time_is_not_counted(bench):
    both = threading.Barrier(2)

    def slowly(request):
        both.wait(30)
        time.sleep(2.2)
        return Decision(True)

    bench.decide = slowly
    asks = {"together": [{"run": "touch a"}, {"run": "touch b"}]}
    assert bench.play(asks, timeout_s=2, idle_timeout_s=2).status == "ended"
    assert sorted(path.name for path in bench.lane.iterdir()) == ["a", "b"]


def test_a_deviation_is_announced_once_and_before_what_follows_it(bench):
    bench.decide = lambda request: Decision(bench.deviations == ["I use B."])
    bench.play(
        {"say": "No PLANRUN DEVIATION: here.\nPLANRUN DEV"},
        {"say": "IATION: I use B."},
        {"run": "touch b"},
        {"say": "PLANRUN DEVIATION: I use B.\nPLANRUN DEVIATION: And C."},
    )
    assert (bench.lane / "b").exists()
    assert bench.deviations == ["I use B.", "And C."]


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ({"error": -32000}, "login"),
        ({"error": 401}, "login"),
        ({"error": 429}, "rate-limit"),
        ({"error": -32603, "data": {"errorKind": "rate_limit"}}, "rate-limit"),
        ({"error": -32603, "data": {"errorKind": "model_not_found"}}, "trouble"),
        ({"error": -32603, "message": "invalid x-api-key"}, "login"),
        ({"error": -32603, "message": "Too Many Requests"}, "rate-limit"),
        ({"error": -32603}, "transient"),
        ({"error": -32601}, "trouble"),
    ],
)
def test_structured_errors_block(bench, error, kind):
    result = bench.play(error, profile=PROFILES["codex"])
    assert (result.status, result.block.kind) == ("blocked", kind)
    assert ("codex login" in result.block.reason) == (kind == "login")


def test_prose_about_errors_is_only_prose(bench):
    assert bench.play({"say": "API Error: 401. Hit the rate limit (429)."}).status == "ended"


def claude_retries(status):
    message = {"subtype": "api_retry", "error_status": status}
    return {"send": {"method": "_claude/sdkMessage", "params": {"message": message}}}


def test_a_refused_key_is_not_waited_out(bench):
    result = bench.play(claude_retries(401), claude_retries(401), {"hang": True})
    assert result.block.kind == "login"


def test_a_timeout_during_retries_is_the_providers(bench):
    assert bench.play(claude_retries(429), {"hang": True}, timeout_s=1.5).block.kind == "rate-limit"


@pytest.mark.parametrize(("tool", "status"), [("completed", "blocked"), ("in_progress", "failed")])
def test_silence_is_the_providers_if_the_agent_hides_retries_and_runs_nothing(bench, tool, status):
    call = {"update": {"sessionUpdate": "tool_call", "toolCallId": "a", "status": tool}}
    result = bench.play(call, {"hang": True}, profile=PROFILES["qwen"], idle_timeout_s=1.5)
    assert result.status == status


def test_a_retry_that_worked_is_forgotten(bench):
    assert bench.play(claude_retries(401), {"sh": "sleep 0.2"}, {"say": "Done."}).status == "ended"


@pytest.mark.parametrize(
    ("said", "kind"), [("last status: 429 Too Many", "rate-limit"), ("High demand", "transient")]
)
def test_a_turn_that_codex_marks_as_broken_has_not_ended_well(bench, said, kind):
    meta = {"codex": {"threadStatus": {"type": "systemError"}}}
    broken = {"update": {"sessionUpdate": "session_info_update", "_meta": meta}}
    assert bench.play({"say": "I handle status 401."}, broken, {"say": said}).block.kind == kind


@pytest.mark.parametrize(
    ("call", "kind", "command"),
    [
        ({"kind": "execute", "title": "make"}, "command", "make"),
        ({"kind": "execute", "rawInput": {"command": ["bash", "-lc", "a b"]}}, "command", "a b"),
        ({"kind": "execute", "title": "make", "rawInput": {"script": "a"}}, "command", None),
        ({"kind": "execute", "_meta": {"is_mcp_tool_call": True}}, "mcp", None),
        ({"kind": "execute", "rawInput": {"command": "a", "url": "http://b"}}, "web", "a"),
    ],
)
def test_each_way_of_describing_a_call_is_understood(bench, call, kind, command):
    bench.play({"ask": call})
    assert [(request.kind, request.command) for request in bench.requests] == [(kind, command)]


@pytest.mark.parametrize(
    ("step", "limits", "reason"),
    [
        ({"stop": "max_tokens"}, {}, "ran out of tokens"),
        ({"exit": 7}, {}, "exited 7"),
        ({"hang": True}, {"idle_timeout_s": 0.3}, "silent"),
        ({"hang": True}, {"timeout_s": 0.3}, "timed out"),
    ],
)
def test_a_turn_that_is_cut_short_fails(bench, step, limits, reason):
    result = bench.play(step, **limits)
    assert result.status == "failed"
    assert reason in result.reason


def test_a_missing_agent_says_what_to_install(bench):
    result = bench.play(command=["no-such-agent"], profile=PROFILES["claude"])
    assert result.block.kind == "trouble"
    assert PROFILES["claude"].install in result.block.reason


def test_a_program_that_is_no_agent_is_trouble(bench):
    result = bench.play(command=["sh", "-c", "echo unknown flag >&2; exit 2"])
    assert result.block.kind == "trouble"
    assert "exited 2" in result.reason
    assert "unknown flag" in result.reason


def test_stopping_ends_an_agent_that_does_not_listen(bench):
    bench.stop_wanted = (bench.lane / "begun").exists
    assert bench.play({"sh": "touch begun; sleep 600"}).status == "stopped"
    assert bench.sent("session/cancel")


def test_stopping_withdraws_an_open_request(bench):
    released = threading.Event()
    bench.decide = lambda request: released.wait(30) and Decision(True)
    bench.stop_wanted = lambda: bool(bench.requests)
    assert bench.play({"run": "touch no"}).status == "stopped"
    released.set()
    assert bench.answers == [{"outcome": "cancelled"}]


def test_stopping_at_once_ends_the_process(bench):
    bench.stop_wanted = lambda: True
    assert bench.play(command=["sleep", "600"]).status == "stopped"


def test_an_error_in_the_host_is_raised_and_allows_nothing(bench):
    bench.decide = lambda request: 1 / 0
    with pytest.raises(ZeroDivisionError):
        bench.play({"run": "touch no"}, {"hang": True})
    assert not (bench.lane / "no").exists()


def test_malformed_and_huge_lines_are_passed_over(bench, caplog):
    odd = {"sessionUpdate": "tool_call", "content": 3, "rawInput": [1], "kind": {}, "status": []}
    result = bench.play(
        {"raw": "Starting up"},
        {"raw": "[", "times": 100_000},
        {"raw": "x", "times": LONGEST_LINE_BYTES + 10},
        {"send": {"id": 2, "error": "text"}},
        {"send": {"method": "_unknown", "params": 1}},
        {"send": {"id": "r", "method": "fs/read_text_file"}},
        {"send": {"method": "session/update", "params": [1]}},
        {"update": odd},
        {"say": "word " * 600_000},
        {"say": "\ud800 The end."},
    )
    assert result.status == "ended"
    assert result.message.endswith("The end.")
    assert "was dropped" in bench.transcript
    assert bench.transcript.endswith("The end.\n")
    assert len(bench.transcript) < 2 * KEPT_BYTES + 100
    assert not caplog.records


def test_an_agent_without_a_profile_is_asked_for_the_model(bench):
    bench.play(model="small")
    [choice] = bench.sent("session/set_config_option")
    assert (choice["configId"], choice["value"]) == ("llm", "small")


def test_a_profile_sets_up_the_session(bench):
    bench.play(profile=PROFILES["claude"], read_only=True)
    options = bench.sent("session/new")[0]["_meta"]["claudeCode"]["options"]
    assert options["tools"] == ["Read", "Grep", "Glob"]
    assert bench.sent("session/set_mode")[0]["modeId"] == "default"
