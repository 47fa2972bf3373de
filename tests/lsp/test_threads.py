"""Comments, findings and doubts, on the lines of a diff as an editor shows it."""

import json

import pytest
from pygls.exceptions import JsonRpcException

from tests.support import calc
from tests.support.project import tasks

WAITS = {"checks": ["true"], "land": "ask"}


class Diff:
    """The changes as they were when it was opened."""

    @classmethod
    async def open(cls, plan, task=None):
        diff = cls()
        diff.plan = plan
        changes = await diff._ask("changes", task=task)
        diff.files = {file.path: file for file in changes.files}
        diff.compared = changes.compared._asdict()
        return diff

    async def _ask(self, what, **params):
        params = {"uri": self.plan.uri, **params}
        return await self.plan.client.protocol.send_request_async(f"planrun/{what}", params)

    async def lines(self, path, side):
        version = getattr(self.files[path], side)
        return (version.text or await self._ask("blob", blob=version.blob)).split("\n")

    async def comment(self, text, path, on, side="after", thread=None):
        line = next(n for n, each in enumerate(await self.lines(path, side), 1) if on in each)
        spot = {"compared": self.compared, "path": path, "side": side, "line": line}
        await self.plan.execute("comment", text=text, spot={**spot, "thread": thread})

    async def now(self):
        return await self._ask("threads", compared=self.compared)

    async def places(self):
        """By each thread's first text: its file, its side, its line's text and its label."""
        return {
            t.notes[0].text: (
                t.path,
                t.side,
                (await self.lines(t.path, t.side))[t.line - 1],
                t.label,
            )
            for t in (await self.now()).threads
        }


async def act(plan, action):
    await plan.editor.execute(action.command, action.arguments[0]._asdict())


async def test_comments_keep_to_their_lines_as_the_work_moves_on(project, start_editor):
    project.agent(
        r"""
        case $PLANRUN_TASK in
        1) printf 'one\r\ntwo\r\n' > dos; printf 'a\nb\n' > tool; chmod +x tool; rm gone
           printf 'x\0y' > image; seq 5 > moved; printf 'kept\nold\n' > text;;
        *) printf 'zero\r\none\r\ntwo\r\n' > dos; mv moved renamed; printf 'kept\nnew\n' > text
           report '{"comments": [{"id": 1, "reply": "Added zero."}]}';;
        esac
        """,
        settings='review = "off"',
    )
    project.commit({"gone": "first\nsecond\n", "text": "kept\ndropped\n"})
    project.run(tasks("", settings=WAITS))
    plan = (await start_editor()).open()
    old = await Diff.open(plan)
    made = {
        "crlf": ("dos", "two"),
        "mode": ("tool", "b"),
        "binary": ("image", "A binary"),
        "rename": ("moved", "3"),
        "edit": ("text", "old"),
        "left": ("text", "dropped", "before"),
        "deleted": ("gone", "second", "before"),
    }
    for text, where in made.items():
        await old.comment(text, *where)
    await plan.execute("comment", text="outside", at="README.md:1")
    await plan.execute("comment", text="whole")
    await plan.execute("comment", text="never mind")
    await act(plan, (await old.now()).threads[-1].notes[-1].withdraw)

    assert [comment.at for comment in project.view().comments] == [
        *("dos:2", "tool:2", "image:1", "moved:3", "text:2", "text:2", "gone:2"),
        *("README.md:1", None),
    ]
    before, unsent = await old.places(), await old.now()
    assert before["crlf"] == ("dos", "after", "two", "Line 2")
    assert before["mode"] == ("tool", "after", "b", "Line 2")
    assert before["left"] == ("text", "before", "dropped", "Line 2")
    assert before["deleted"] == ("gone", "before", "second", "Line 2")
    assert before["outside"][3] == "On README.md:1, outside these changes: # Project"
    assert before["whole"][3] == "On the work as a whole"
    assert (unsent.send.title, unsent.newer) == ("Send the comments", None)

    await act(plan, unsent.send)
    project.planrun("watch")
    stale, new = await old.now(), await Diff.open(plan)
    assert await old.places() == before and stale.newer and not stale.send
    mine, reply, outcome = stale.threads[0].notes
    assert (mine.label, mine.withdraw, reply.text) == ("done", None, "Added zero.")
    assert outcome.text.startswith("Task fix-1 changed this file")
    assert await new.places() == before | {
        "crlf": ("dos", "after", "two", "Line 3"),
        "rename": ("renamed", "after", "3", "Line 3"),
        "edit": ("text", "after", "new", "This line has changed. It was: old"),
    }
    assert (await (await Diff.open(plan, "fix-1")).places())["edit"][:3] == ("text", "after", "new")

    await old.comment("late", "dos", "one")
    assert (await new.places())["late"] == ("dos", "after", "one", "Line 2")
    await act(plan, (await new.now()).threads[-1].notes[0].withdraw)
    await plan.execute("land")
    project.planrun("watch")
    assert not (await new.now()).takesComments

    new.compared["before"] = "--output=file"
    with pytest.raises(JsonRpcException, match="not the ids of commits"):
        await new.now()


async def test_findings_and_doubts_are_threads_that_take_a_reply(project, start_editor):
    calc.set_up(project, calc.PYTEST, "", review=None)
    found = [
        {"severity": "minor", "file": "./calc.py", "line": 6, "problem": "Off by one"},
        {"severity": "minor", "file": "../elsewhere", "line": 9, "problem": "Lost"},
    ]
    first = json.dumps(json.dumps({"commit": "$PLANRUN_COMMIT", "findings": found}))
    later = json.dumps(json.dumps({"commit": "$PLANRUN_COMMIT", "findings": []}))
    review = f"if [ $PLANRUN_ATTEMPT = 1 ]; then report {first}; else report {later}; fi"
    project.agent('cp -R "$OUT/work-$PLANRUN_TASK/." .', review)
    calc.will_write(project, calc.PYTEST.cheat)
    calc.will_write(project, {"calc.py": f"# Sums\n{calc.PYTEST.cheat['calc.py']}"}, "fix-1")
    project.run(code=3)
    plan = (await start_editor()).open()
    diff = await Diff.open(plan)

    (doubt, at), *findings = (await diff.places()).items()
    assert doubt.startswith("Task 1: changes what TestSub::test_sub expects")
    assert at[:3] == ("tests/test_calc.py", "after", "        assert calc.sub(42, 2) == 41")
    assert findings[0] == ("Off by one", ("calc.py", "after", "    return a - b + 1", "Line 6"))
    assert findings[1][1][3] == "On ../elsewhere:9, outside these changes"

    _, finding, lost = (await diff.now()).threads
    await diff.comment("Mend it", "calc.py", "b + 1", thread=finding.id)
    await diff.comment("And this", lost.path, "", thread=lost.id)
    answered = await diff.now()
    assert [note.label for note in answered.threads[1].notes] == ["minor finding", "not sent"]
    await act(plan, answered.send)
    project.planrun("watch", code=3)

    assert "In reply to a finding: Off by one" in project.prompt("fix-1")
    places = await (await Diff.open(plan)).places()
    assert places["Off by one"][2:] == ("    return a - b + 1", "Line 7")
