// Node 20 cannot load TypeScript, so the tests are bundled first.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import process from "node:process";
import { build } from "esbuild";

rmSync("dist/test", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["test/*.test.ts"],
  outdir: "dist/test",
  bundle: true,
  platform: "node",
  sourcemap: "inline",
  metafile: true,
});
const tests = Object.keys(metafile.outputs);
const { status } = spawnSync(process.execPath, ["--enable-source-maps", "--test", ...tests], {
  stdio: "inherit",
});
process.exitCode = status ?? 1;
