import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

export interface Search {
  /** The value of `planrun.path`. */
  setting: string;
  /** The value of the PATH environment variable. */
  searchPath: string;
  home: string;
  /** Undefined unless the workspace is trusted, so that its files are never chosen otherwise. */
  trustedFolder: string | undefined;
}

export type Discovery = { command: string; reason: string } | { problem: string };

/** Undefined if the setting is empty and PATH has none. */
export function findServer(search: Search): Discovery | undefined {
  const setting = search.setting.trim();
  if (setting === "") {
    const command = onPath("planrun", search.searchPath);
    if (command === undefined) return undefined;
    return { command, reason: "planrun.path is not set, and it is first on PATH" };
  }
  // A wrong setting does not fall back to PATH: that would run another version in silence.
  const command = resolveSetting(setting, search);
  if (command) return { command, reason: "the setting planrun.path names it" };
  return {
    problem:
      `planrun.path is "${setting}", where no executable was found. ` +
      "Correct the setting, or clear it to use PATH.",
  };
}

function resolveSetting(setting: string, search: Search): string | undefined {
  if (!/[\\/]/.test(setting)) return onPath(setting, search.searchPath);
  let file = setting
    .replace(/^~(?=[\\/])/, () => search.home)
    .replace(/^\$\{workspaceFolder\}/, ".");
  if (!path.isAbsolute(file)) {
    if (search.trustedFolder === undefined) return undefined;
    file = path.join(search.trustedFolder, file);
  }
  return executableAt(file);
}

export function onPath(name: string, searchPath: string): string | undefined {
  // A relative entry means the current folder, which may be an untrusted workspace.
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => executableAt(path.join(folder, name))).find(Boolean);
}

function executableAt(file: string): string | undefined {
  const names = process.platform === "win32" ? [`${file}.exe`, file] : [file];
  return names.find((name) => {
    try {
      accessSync(name, constants.X_OK);
      return statSync(name).isFile();
    } catch {
      return false;
    }
  });
}
