import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, relative } from "node:path";
import { after, test } from "node:test";
import { findServer, type Search } from "../src/server/discovery";

const root = mkdtempSync(join(tmpdir(), "planrun-"));
after(() => rmSync(root, { recursive: true }));

function install(folder: string, mode = 0o755): string {
  mkdirSync(join(root, folder));
  const file = join(root, folder, "planrun");
  writeFileSync(file, "", { mode });
  return file;
}

const onPath = install("bin");
const elsewhere = install("tools");
install("data", 0o644);

function find(search: Partial<Search>): string | undefined {
  const searchPath = [join(root, "data"), join(root, "bin")].join(delimiter);
  const found = findServer({ setting: "", searchPath, home: root, trustedFolder: root, ...search });
  return found && "command" in found ? found.command : undefined;
}

test("with no setting, the first executable on PATH is chosen", () => {
  assert.equal(find({}), onPath);
});

test("the setting wins, however it is spelt", () => {
  const spellings = [elsewhere, "~/tools/planrun", "tools/planrun", "${workspaceFolder}/tools/planrun"];
  for (const setting of spellings) assert.equal(find({ setting }), elsewhere);
});

test("a wrong setting is a problem, even with a server on PATH", () => {
  assert.equal(find({ setting: join(root, "missing") }), undefined);
  assert.equal(find({ setting: join(root, "tools") }), undefined);
});

test("nothing is resolved against an untrusted workspace or the current folder", () => {
  assert.equal(find({ setting: "tools/planrun", trustedFolder: undefined }), undefined);
  assert.equal(find({ searchPath: relative(process.cwd(), join(root, "bin")) }), undefined);
});
