"""A stand-in for an editor, on pytest-lsp's client and a real `planrun lsp` process."""

import asyncio
import re
import time
from dataclasses import dataclass
from functools import cache

import pytest_lsp
from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.lsp.loop_guard import calls_on_the_loop, guarded_server

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
_RICH_TEXT = types.TextDocumentClientCapabilities(
    hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
    rename=types.RenameClientCapabilities(prepare_support=True),
    document_symbol=types.DocumentSymbolClientCapabilities(
        hierarchical_document_symbol_support=True
    ),
    completion=types.CompletionClientCapabilities(
        completion_item=types.ClientCompletionItemOptions(snippet_support=True)
    ),
)


@cache
def _converter():
    # lsprotocol takes any code action that has a command for a bare command.
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda raw, _: converter.structure(raw, types.CodeAction)
    )
    return converter


async def eventually(condition, what, timeout_s=90):
    """Gives the first true value of `condition`, which may be async. The limit ends a hung test."""
    gives_up_at = time.monotonic() + timeout_s
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < gives_up_at, (
            f"never happened: {what() if callable(what) else what}"
        )
        await asyncio.sleep(0.05)


@dataclass
class Lens:
    line: int
    command: types.Command


class Buffer:
    """One open file. Lines count from 0, as the protocol's do."""

    def __init__(self, editor, path):
        self.editor, self.client = editor, editor.client
        self.path, self.uri = path, path.as_uri()
        self.id = types.TextDocumentIdentifier(uri=self.uri)
        self.text, self.version = path.read_bytes().decode(), 1

    @property
    def lines(self):
        return re.split(r"(?<=\n)", self.text)

    @property
    def ticks(self):
        return "".join(line[3] for line in self.lines if line.startswith("- ["))

    @property
    def state(self):
        """This plan in the last `planrun/state`."""
        return next((plan for plan in self.editor.plans if plan.uri == self.uri), None)

    def line_of(self, text):
        return next(number for number, line in enumerate(self.lines) if text in line)

    def text_in(self, span):
        return self.text[self._offset(span.start) : self._offset(span.end)]

    def replace(self, old, new):
        assert old in self.text
        self.set_text(self.text.replace(old, new, 1))

    def set_text(self, text):
        self.text = text
        self._changed(types.TextDocumentContentChangeWholeDocument(text=text))

    def insert(self, position, text):
        """Sends only the range, as a client may whatever the server asked for."""
        at = self._offset(position)
        self.text = self.text[:at] + text + self.text[at:]
        span = types.Range(start=position, end=position)
        self._changed(types.TextDocumentContentChangePartial(range=span, text=text))

    def apply(self, edit):
        """Refuses an edit that was made for another version."""
        [change] = edit.document_changes
        if change.text_document.version != self.version:
            return False
        text = self.text
        for each in reversed(change.edits):
            start, end = self._offset(each.range.start), self._offset(each.range.end)
            text = text[:start] + each.new_text + text[end:]
        self.set_text(text)
        return True

    def save(self):
        self.path.write_bytes(self.text.encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(text_document=self.id))

    def close(self):
        del self.editor.buffers[self.uri]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(text_document=self.id))

    async def execute(self, verb, **fields):
        return await self.editor.execute(f"planrun.{verb}", {"uri": self.uri, **fields})

    async def lenses(self):
        params = types.CodeLensParams(text_document=self.id)
        found = await self.client.text_document_code_lens_async(params)
        return [Lens(lens.range.start.line, lens.command) for lens in found]

    async def lenses_on(self, text):
        line = self.line_of(text)
        return [lens.command for lens in await self.lenses() if lens.line == line]

    async def shows(self, text, *titles):
        """Waits for exactly these lenses on the line with `text`; all must be code actions too."""
        seen = []

        async def matches():
            commands = await self.lenses_on(text)
            actions = [action.command for action in await self.code_actions(text)]
            offered = [(each.command, each.arguments) for each in actions if each]
            missing = [c for c in commands if c.command and (c.command, c.arguments) not in offered]
            seen[:] = [[command.title for command in commands], missing]
            return seen == [list(titles), []]

        await eventually(matches, lambda: f"{text} shows {titles}; shown, and no action: {seen}")

    async def click(self, title, on, **fields):
        async def found():
            return next((each for each in await self.lenses_on(on) if each.title == title), None)

        command = await eventually(found, f"{on} offers {title}")
        return await self.editor.execute(command.command, {**command.arguments[0], **fields})

    async def code_actions(self, text, **context):
        at = types.Position(line=self.line_of(text), character=0)
        params = types.CodeActionParams(
            text_document=self.id,
            range=types.Range(start=at, end=at),
            context=types.CodeActionContext(diagnostics=[], **context),
        )
        return await self.client.text_document_code_action_async(params)

    def position_of(self, text):
        """Where `|` stands in `text`, else where it starts."""
        before, _, after = text.partition("|") if "|" in text else ("", "", text)
        lines = self.text[: self.text.index(before + after) + len(before)].split("\n")
        codec, width = _CODECS[self.editor.encoding]
        return types.Position(line=len(lines) - 1, character=len(lines[-1].encode(codec)) // width)

    async def ask(self, method, at=None, **fields):
        """A `textDocument/` request, about the place `at` if it takes one."""
        method = f"textDocument/{method}"
        fields |= {"position": self.position_of(at)} if at else {}
        params = types.METHOD_TO_TYPES[method][2](text_document=self.id, **fields)
        return await self.client.protocol.send_request_async(method, params)

    async def hover(self, at):
        found = await self.ask("hover", at)
        return found and found.contents.value

    async def hints(self):
        """By line."""
        start, end = (types.Position(line=line, character=0) for line in (0, len(self.lines)))
        params = types.InlayHintParams(
            text_document=self.id, range=types.Range(start=start, end=end)
        )
        found = await self.client.text_document_inlay_hint_async(params)
        return {hint.position.line: hint.label for hint in found}

    async def diagnostics(self):
        """Those of the text as it is now."""

        def current():
            published = self.editor.published.get(self.uri)
            return published if published and published.version == self.version else None

        return list((await eventually(current, "diagnostics arrive")).diagnostics)

    async def diagnostic(self, code):
        async def found():
            return next((each for each in await self.diagnostics() if each.code == code), None)

        return await eventually(found, f"a diagnostic {code}")

    async def until_ticks(self, ticks):
        await eventually(lambda: self.ticks == ticks, lambda: f"ticks {ticks!r} in\n{self.text}")

    async def until_run(self, state):
        await eventually(
            lambda: self.state and self.state.run and self.state.run.state == state,
            lambda: f"the run is {state}: {self.state}",
        )

    def _changed(self, change):
        self.version += 1
        target = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(text_document=target, content_changes=[change])
        )

    def _offset(self, position):
        codec, width = _CODECS[self.editor.encoding]
        line = "".join(self.lines[position.line : position.line + 1])
        before = line.encode(codec)[: position.character * width].decode(codec)
        return sum(map(len, self.lines[: position.line])) + len(before)


class Editor:
    def __init__(
        self,
        project,
        *,
        rich=True,
        trusted=True,
        encoding="utf-16",
        edits=True,
        plans=(),
        root=None,
        more_roots=(),
        redraws_hints=None,
    ):
        self.root, self._redraws_hints = root or project.root, redraws_hints
        self._roots = (self.root, *more_roots)
        self.project, self.encoding, self._takes_edits = project, encoding, edits
        self._options = {"richClient": rich, "trusted": trusted, "plans": list(plans)}
        self.buffers, self.published, self.plans = {}, {}, []
        self.edits = []
        """Every `workspace/applyEdit` so far."""
        self.on_edit = Buffer.apply
        """Gives what the server is told: whether the edit was applied."""
        self.asked, self.answers = [], []
        """Questions so far, and the replies to give, first to last."""
        self.redraws = 0
        self.client = pytest_lsp.LanguageClient(converter_factory=_converter)
        register_lsp_features(self.client, {**DEFAULT_CLIENT_FEATURES, **self._handlers()})

    async def start(self):
        root = self.root
        command = guarded_server(self.project, root)
        await self.client.start_io(*command, env=self.project.env, cwd=root)
        started = await self.client.initialize_session(
            types.InitializeParams(
                capabilities=self._capabilities(),
                initialization_options=self._options,
                workspace_folders=[
                    types.WorkspaceFolder(uri=each.as_uri(), name=each.name) for each in self._roots
                ],
            )
        )
        self.server_can = started.capabilities

    async def stop(self):
        if not self.client.stopped:
            await asyncio.wait_for(self.client.shutdown_session(), 30)
            await self.client.stop()
        calls = calls_on_the_loop(self.project.env)
        assert not calls, calls

    def open(self, name="PLAN.md", text=None):
        """`text` is what the editor read, if the file has changed since."""
        buffer = Buffer(self, self.root / name)
        buffer.text = text or buffer.text
        self.buffers[buffer.uri] = buffer
        item = types.TextDocumentItem(
            uri=buffer.uri, language_id="markdown", version=buffer.version, text=buffer.text
        )
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        return buffer

    async def execute(self, command, *arguments):
        params = types.ExecuteCommandParams(command=command, arguments=list(arguments))
        return await self.client.workspace_execute_command_async(params)

    @property
    def messages(self):
        return [shown.message for shown in self.client.messages]

    def _handlers(self):
        def apply_edit(params):
            self.edits.append(params.edit)
            buffer = self.buffers.get(params.edit.document_changes[0].text_document.uri)
            applied = buffer is not None and self.on_edit(buffer, params.edit)
            return types.ApplyWorkspaceEditResult(applied=applied)

        def ask(params):
            self.asked.append(params)
            return self.answers.pop(0)

        def choose(params):
            self.asked.append(params)
            title = self.answers.pop(0)
            return title and types.MessageActionItem(title=title)

        def diagnostics(params):
            self.published[params.uri] = params

        def state(params):
            self.plans = params.plans

        def redraw(_):
            self.redraws += 1

        return {
            types.WORKSPACE_APPLY_EDIT: apply_edit,
            types.WINDOW_SHOW_MESSAGE_REQUEST: choose,
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: diagnostics,
            types.WORKSPACE_CODE_LENS_REFRESH: redraw,
            "planrun/ask": ask,
            "planrun/state": state,
        }

    def _capabilities(self):
        return types.ClientCapabilities(
            text_document=_RICH_TEXT if self._options["richClient"] else None,
            general=types.GeneralClientCapabilities(position_encodings=[self.encoding]),
            workspace=types.WorkspaceClientCapabilities(
                apply_edit=self._takes_edits,
                workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
                code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True),
                inlay_hint=types.InlayHintWorkspaceClientCapabilities(
                    refresh_support=self._redraws_hints
                ),
            ),
            window=types.WindowClientCapabilities(
                work_done_progress=True,
                show_message=types.ShowMessageRequestClientCapabilities(),
                show_document=types.ShowDocumentClientCapabilities(support=True),
            ),
        )
