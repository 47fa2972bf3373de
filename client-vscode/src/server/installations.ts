/**
 * The private environments. Each is made in a new folder and never changed afterwards, so no update
 * and no second window can pull code from under a run. `KEY.ready` names a version's finished one.
 */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";

const KEPT_MS = 24 * 3600 * 1000;

export interface EnvironmentStore {
  folder: string;
  key: string;
}

/** Goes by content, since two builds may carry the same version number. */
export function versionKey(bundle: string): string {
  const digest = createHash("sha256");
  for (const name of readdirSync(bundle).sort()) digest.update(readFileSync(join(bundle, name)));
  return digest.digest("hex").slice(0, 16);
}

export function programIn(environment: string, name: string): string {
  return process.platform === "win32"
    ? join(environment, "Scripts", `${name}.exe`)
    : join(environment, "bin", name);
}

export function installedServer({ folder, key }: EnvironmentStore): string | undefined {
  const pointer = join(folder, `${key}.ready`);
  if (!existsSync(pointer)) return undefined;
  const environment = join(folder, readFileSync(pointer, "utf8"));
  // Its Python is a link, which breaks when the system's Python is replaced.
  const whole = ["python", "planrun"].every((name) => existsSync(programIn(environment, name)));
  return whole ? programIn(environment, "planrun") : undefined;
}

export async function newEnvironment({ folder, key }: EnvironmentStore): Promise<string> {
  await mkdir(folder, { recursive: true });
  return mkdtemp(join(folder, `${key}-`));
}

export async function markReady(
  { folder, key }: EnvironmentStore,
  environment: string,
): Promise<void> {
  const draft = join(environment, "ready");
  await writeFile(draft, basename(environment));
  await rename(draft, join(folder, `${key}.ready`));
}

/** Removes other versions' environments that are over a day old and that no process runs from. */
export async function removeUnused({ folder, key }: EnvironmentStore): Promise<void> {
  const others = (await readdir(folder, { withFileTypes: true })).filter(
    (entry) => entry.isDirectory() && !entry.name.startsWith(key),
  );
  if (others.length === 0) return;
  // Where there is no `ps` this fails, and so everything is kept.
  const { stdout: commands } = await promisify(execFile)("ps", ["-A", "-ww", "-o", "args="], {
    maxBuffer: 1 << 26,
  });
  for (const { name } of others) {
    const isOld = (await stat(join(folder, name))).mtimeMs < Date.now() - KEPT_MS;
    if (isOld && !commands.includes(name)) await rm(join(folder, name), { recursive: true });
  }
}
