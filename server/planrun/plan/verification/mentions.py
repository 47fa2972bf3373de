"""Finds the commands that a text gives as verification, with what it expects of each.

It reads plain lines, since a task may stand in XML or in a fence, where Markdown sees no blocks.
"""

import html
import re
from typing import NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import without_bold
from planrun.plan.verification.commands import has_placeholder, use_of_command
from planrun.plan.verification.expectations import must_pass
from planrun.plan.verification.programs import Use
from planrun.plan.verification.sections import Sections, is_closed, verification_named
from planrun.plan.verification.snippets import Snippet, in_script, in_sentence

_START = late_regex(r"(\s*+)((?:[-+*]|\d{1,9}[.)])\s++)?(?:\[.\]\*?\s++)?")
_FENCE = late_regex(r"(`{3,}+|~{3,}+)\s*+([\w-]*+)[^`]*+$")
_SHELL = ("", "bash", "sh", "shell", "zsh", "console")
_HEADING = late_regex(r"(#{1,6}) ++(.*)")
_LABEL = late_regex(r"([^:：`]{1,60}+)[:：]\s*+(.*)")
_STEP = late_regex(r"(?:step|paso|task) ?[\d.]++\w?\W++|T\d++ (?>(?:\[\w++\] )*)|[\d.]++ ", re.I)
_RUN = late_regex(
    r"(?:re-?)?run\b|verify\b|validate\b|confirm\b|ejecut|executa|运行|実行|запуст", re.IGNORECASE
)
_EXPECTED = late_regex(
    r"(?:expect(?:ed|s)?(?: \w++)?|(?:resultado )?esperado|预期|期望|期待\w*+|ожида\w++)"
    r"(?: \([^)]*+\))?[:：]\s*+(.*)",
    re.IGNORECASE,
)
_PREDICTS = late_regex(r"(?:it|this|they|you|the tests?) (?:should|will|must) ", re.IGNORECASE)
_TAG = late_regex(
    r"<(/?)(verify|automated|verification|success_criteria|acceptance_criteria"
    r"|manual|human-check|how-to-verify)>|(<!--|-->)"
)
_CLOSED_TAGS = {"manual", "human-check", "how-to-verify", "<!--"}
_LONGEST_LINE, _MOST_MENTIONS = 4000, 200
_ENTITY = late_regex(r"&(?:amp|lt|gt|quot|apos|#\d{2,3});")


class Mention(NamedTuple):
    command: str
    origin: str
    line: int
    """Of the text that was read."""
    use: Use
    must_pass: bool
    is_staged: bool
    says_so: bool
    """Whether it has an `Expected:` of its own."""

    @property
    def is_a_check(self) -> bool:
        looks_at_the_work = self.use is Use.PROBES and not self.is_staged
        return self.must_pass and (self.use is Use.TESTS or looks_at_the_work)

    @property
    def could_be_a_check(self) -> bool:
        is_commit = re.search(r"\bgit (?:add|commit|push)\b", self.command)
        is_one_line = self.command.isprintable() and not has_placeholder(self.command)
        return self.must_pass and self.use is not Use.SHOWS and is_one_line and not is_commit


def mentions_in(text: str, *, of_a_task: bool) -> list[Mention]:
    """Outside the tasks only a verification's section counts, and not a `Run:` line by itself."""
    reader = _Reader(text.split("\n"), of_a_task)
    reader.read()
    return [
        Mention(
            each.command,
            origin,
            line,
            use_of_command(each.command),
            must_pass(each.command, each.around, each.expected),
            each.is_staged,
            bool(each.expected),
        )
        for each, origin, line in reader.found[-_MOST_MENTIONS:]
    ]


class _Reader:
    def __init__(self, lines: list[str], of_a_task: bool) -> None:
        self.found: list[tuple[Snippet, str, int]] = []
        self._lines, self._of_a_task, self._at = lines, of_a_task, 0
        self._sections, self._tags = Sections(), list[str]()
        self._step = ""
        """The heading or item that the current line belongs to."""
        self._announced: tuple[str, str] | None = None
        """The origin and words of a line such as "Run the tests:", whose commands come below."""
        self._unanswered = 0
        """The first of `found` that an `Expected:` line would speak of."""

    def read(self) -> None:
        margin, is_after_blank = 0, False
        # Indentation means nothing in XML, or within a fence.
        is_markdown = not re.match(r"\s*+(?:<|Task\b)", self._lines[0])
        while self._at < len(self._lines):
            line = self._lines[self._at][:_LONGEST_LINE]
            start = _START.match(line)
            assert start is not None
            indent, text = len(start[1].expandtabs(4)), line[start.end() :].rstrip()
            if is_markdown and is_after_blank and indent >= margin + 4 and not self._tags:
                self._at += 1
                continue
            is_after_blank = not text
            if fence := _FENCE.match(text):
                self._fence(fence[1], fence[2].lower())
            elif text:
                margin = indent + len(start[2] or "")
                self._tagged(text, indent, is_item=bool(start[2]))
            self._at += 1

    @property
    def _origin(self) -> str | None:
        return f"the <{self._tags[0]}> tag" if self._tags else self._sections.origin

    def _tagged(self, text: str, indent: int, *, is_item: bool) -> None:
        at = 0
        for tag in _TAG.finditer(text) if "<" in text or "-->" in text else ():
            if text.count("`", 0, tag.start()) % 2:
                continue
            self._line(text[at : tag.start()].strip(), indent, is_item=is_item)
            at, name = tag.end(), tag[2] or "<!--"
            if tag[1] or tag[3] == "-->":
                del self._tags[self._tags.index(name) if name in self._tags else len(self._tags) :]
            elif len(self._tags) < 8:
                self._tags.append(name)
                self._step = ""
            if name == "automated" and not tag[1]:
                self._automated(text[at:])
                return
        self._line(text[at:].strip(), indent, is_item=is_item)

    def _automated(self, first: str) -> None:
        """Its content is a script, unless it puts its commands in backticks."""
        began, lines = self._at, [first]
        while "</automated>" not in lines[-1] and self._at + 1 < len(self._lines):
            self._at += 1
            lines.append(self._lines[self._at])
        content, _, rest = "\n".join(lines).partition("</automated>")
        content = _unescaped(content.replace("<![CDATA[", "").replace("]]>", ""))
        lines = [line for line in content.split("\n") if not _FENCE.match(line.strip())]
        if any("`" in line for line in lines) or len(content.strip().split("\n")) == 1:
            sentences = (line.strip().removeprefix("- ") for line in lines)
            found = [each for line in sentences for each in in_sentence(line, is_command=True)]
        else:
            found = in_script(lines)
        self._add(found, self._origin, began)
        del self._tags[0 if "</verify>" in rest else -1 :]

    def _line(self, text: str, indent: int, *, is_item: bool) -> None:
        if not text or text.startswith(">"):
            return
        plain = without_bold(_unescaped(text) if self._tags else text)
        if expected := _EXPECTED.match(plain.lstrip("_*")):
            self._expect(expected[1])
            return
        if _PREDICTS.match(plain) and self.found and self.found[-1][2] >= self._at - 2:
            self._expect(plain)
        announced, self._announced = self._announced, None
        label = _LABEL.match(plain)
        if heading := _HEADING.match(plain):
            self._heading(len(heading[1]), heading[2])
            plain, label = heading[2], None
        else:
            self._follow_labels(text, label, indent, is_item=is_item)
        step = _STEP.match(plain)
        if step:
            plain = plain[step.end() :]
            label = None if heading else _LABEL.match(plain)
        # A task's own title is about its work, and may well speak of failures.
        if heading or step or (is_item and not (label and _RUN.fullmatch(label[1]))):
            self._step, self._unanswered = plain if self._at else "", len(self.found)
        if not (label and is_closed(label[1])):
            self._sentence(plain, label, announced)

    def _heading(self, level: int, title: str) -> None:
        if self._at == 0 and self._of_a_task and not verification_named(_STEP.sub("", title, 1)):
            title = ""
        is_explicit = not self._of_a_task and title.lower().strip(" :") == "validation commands"
        is_title = level == 1 and not verification_named(title)
        self._sections.heading(level, "" if is_title else title, closed=is_explicit)

    def _follow_labels(
        self, text: str, label: re.Match[str] | None, indent: int, *, is_item: bool
    ) -> None:
        self._sections.end_labels(indent)
        is_bold = text.startswith("**")
        if is_bold and (not is_item or _STEP.match(text[2:])):
            self._sections.end_labels()
        if label and not label[2] and (is_bold or is_item or len(label[1].split()) < 4):
            if not _RUN.match(label[1]) or verification_named(label[1]) or is_closed(label[1]):
                self._sections.label(indent if is_item else None, label[1])
        elif is_bold and text.endswith("**") and text.count("**") == 2:
            self._sections.label(indent if is_item else None, text)

    def _sentence(
        self, text: str, label: re.Match[str] | None, announced: tuple[str, str] | None
    ) -> None:
        origin, name = self._origin, label[1].strip() if label else ""
        says_run = self._of_a_task and _RUN.match(text)
        if label and (verification_named(name) or (says_run and _RUN.match(name))):
            origin = origin or f"a {name[0].upper()}{name.split()[0][1:]}: line"
            is_command = bool(_RUN.fullmatch(name))
            found = in_sentence(label[2], is_command=is_command)
            found = [each._replace(around=f"{name}: {each.around}") for each in found]
        elif origin or (announced and text.startswith("`")):
            origin = origin or (announced and announced[0])
            found = in_sentence(text, is_command=False)
            self._announced = announced if found else None
        elif says_run:
            origin = "one of its steps"
            found = in_sentence(text, is_command=False) if "`" in text else []
            found = [each for each in found if use_of_command(each.command) is not Use.OTHER]
        else:
            return
        self._add(found, origin, self._at)
        if origin and not found:
            self._announced = (origin, text)

    def _fence(self, marker: str, language: str) -> None:
        began, depth = self._at, 1
        while depth and self._at + 1 < len(self._lines):
            self._at += 1
            inner = _FENCE.match(self._lines[self._at].strip())
            if inner and inner[1].startswith(marker):
                # Authors nest fences of one length, and only an opening one names a language.
                depth += 1 if inner[2] else -1
        origin, words = self._announced or (self._origin, "")
        self._announced = None
        if origin and language in _SHELL:
            found = in_script(self._lines[began + 1 : self._at + bool(depth)])
            found = [each._replace(around=f"{words}. {each.around}") for each in found]
            is_code = not language and all(use_of_command(s.command) is Use.OTHER for s in found)
            self._add([] if is_code else found, origin, began)

    def _expect(self, words: str) -> None:
        if not words:
            below = self._lines[self._at + 1 : self._at + 5]
            words = " ".join(line for line in below if not _FENCE.match(line.strip()))
            words = re.split(r"\*\*|#|Run:", words)[0]
        for at in range(self._unanswered, len(self.found)):
            each, origin, line = self.found[at]
            self.found[at] = (each._replace(expected=each.expected or words), origin, line)
        self._unanswered = len(self.found)
        # A fence below it is the expected output.
        following = "\n".join(self._lines[self._at + 1 : self._at + 3]).lstrip()
        self._announced = ("", "") if following.startswith(("```", "~~~")) else None

    def _add(self, found: list[Snippet], origin: str | None, line: int) -> None:
        if origin and not self._sections.is_closed and _CLOSED_TAGS.isdisjoint(self._tags):
            for each in found:
                self.found.append(
                    (each._replace(around=f"{self._step}. {each.around}"), origin, line)
                )


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
