import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { installServer } from "../src/server/install";
import { newEnvironment, removeUnused, versionKey } from "../src/server/installations";

const root = fs.mkdtempSync(join(tmpdir(), "planrun-"));
after(() => fs.rmSync(root, { recursive: true }));

function bundle(wheel: string, pins = "pygls==2\n"): string {
  const folder = fs.mkdtempSync(join(root, "bundle-"));
  fs.writeFileSync(join(folder, "planrun-0.1.0-py3-none-any.whl"), wheel);
  fs.writeFileSync(join(folder, "constraints.txt"), pins);
  return folder;
}

test("other code or other pins get another environment, whatever the version says", () => {
  const keys = [bundle("a"), bundle("a"), bundle("b"), bundle("a", "pygls==3\n")].map(versionKey);
  assert.equal(keys[0], keys[1]);
  assert.equal(new Set(keys).size, 3);
});

test("an update removes an old environment only if nothing runs from it", async () => {
  const folder = join(root, "servers");
  const made = (key: string) => newEnvironment({ folder, key });
  const environments = await Promise.all(["current", "busy", "idle", "young"].map(made));
  for (const old of environments.slice(0, 3)) fs.utimesSync(old, 0, 0);
  const python = join(environments[1] ?? "", "python");
  fs.symlinkSync(process.execPath, python);
  fs.utimesSync(join(python, ".."), 0, 0);
  const controller = spawn(python, ["-e", "process.stdin.resume()"], { env: {} });
  await once(controller, "spawn");
  try {
    await removeUnused({ folder, key: "current" });
  } finally {
    controller.kill();
  }
  assert.deepEqual(environments.map(fs.existsSync), [true, true, false, true]);
});

test("with neither uv nor Python, the error says what to install and nothing is left", async () => {
  const folder = join(root, "empty");
  const quiet = { onStep: () => undefined, onOutput: () => undefined };
  const installation = { bundle: bundle("a"), searchPath: root, ...quiet };
  await assert.rejects(
    installServer({ folder, key: "k" }, { ...installation, signal: new AbortController().signal }),
    /needs uv, or Python 3\.11/,
  );
  assert.deepEqual(fs.readdirSync(folder), []);
});
