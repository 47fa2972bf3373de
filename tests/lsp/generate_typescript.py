"""Writes the extension's `protocol.ts` from the server's definition of its messages."""

import json
import subprocess

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from planrun.lsp.ext import messages
from planrun.lsp.ext.json_rpc import Method, Payload
from tests.support.machine import ROOT

COMMAND = ".venv/bin/python -m tests.lsp.generate_typescript"
TARGET = ROOT / "client-vscode" / "src" / "protocol.ts"
METHODS = [each for each in vars(messages).values() if isinstance(each, Method)]
_BANNER = f"// Generated from server/planrun/lsp/ext/messages.py by `{COMMAND}`. Do not edit."


class _NoFieldTitles(GenerateJsonSchema):
    """A title would give each field a named type of its own."""

    def field_title_should_be_set(self, schema):
        return False


def typescript():
    generator = ROOT / "client-vscode" / "node_modules" / ".bin" / "json2ts"
    assert generator.exists(), "Run `npm --prefix client-vscode ci` first."
    options = ["--no-additionalProperties", "--style.printWidth=100", f"--bannerComment={_BANNER}"]
    schema = json.dumps(_schema())
    return subprocess.check_output([generator, *options], input=schema, text=True)


def _schema():
    """A table for each kind of message, from the methods' names to their types."""
    # Reading the fields' docstrings takes a while, so the server itself does not.
    for payload in Payload.__subclasses__():
        payload.__pydantic_config__["use_attribute_docstrings"] = True
    kinds = {kind for method in METHODS for kind in method.types}
    kinds |= {*messages.COMMANDS.values(), messages.CommandResult, messages.RefusalData}
    inputs = [(kind, "validation", TypeAdapter(kind)) for kind in sorted(kinds, key=str)]
    found, definitions = TypeAdapter.json_schemas(inputs, schema_generator=_NoFieldTitles)
    of = {kind: schema for (kind, _), schema in found.items()}

    tables = {}
    for method in METHODS:
        parts = dict(zip(("params", "result"), map(of.get, method.types), strict=False))
        tables.setdefault(f"{type(method).__name__}s", {})[method.name] = _object(parts)
    tables["CommandArguments"] = {name: of[kind] for name, kind in messages.COMMANDS.items()}
    everything = {name: {"title": name, **_object(table)} for name, table in tables.items()}
    everything |= {
        kind.__name__: of[kind] for kind in (messages.CommandResult, messages.RefusalData)
    }
    return {"title": "Protocol", **_object(everything), **definitions}


def _object(properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


if __name__ == "__main__":
    TARGET.write_text(typescript())
