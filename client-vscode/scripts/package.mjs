// The .vsix is made from a staging folder, as vsce takes no file from above the extension.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { bundledFiles } from "./build.mjs";

const STAGE = "dist/stage";
const SERVER = "../dist/server";

/** The licences of the bundled libraries ask that their text travels with their code. */
function thirdPartyNotices() {
  const folders = bundledFiles.flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} is bundled but has no licence file.`);
    const name = folder.split("node_modules/").at(-1);
    return `== ${name} ==\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  return notices.join("\n\n");
}

rmSync(STAGE, { recursive: true, force: true });
for (const file of ["package.json", "README.md", "media", "dist/extension.js", "dist/webview"]) {
  cpSync(file, join(STAGE, file), { recursive: true });
}
if (!existsSync(SERVER)) throw new Error("The server's wheel is missing. Run `make vsix`.");
cpSync(SERVER, join(STAGE, "server"), { recursive: true });
cpSync("../LICENSE", join(STAGE, "LICENSE"));
writeFileSync(join(STAGE, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices());
writeFileSync(join(STAGE, ".vscodeignore"), "");

mkdirSync("../dist", { recursive: true });
await createVSIX({
  cwd: resolve(STAGE),
  packagePath: resolve("../dist/planrun.vsix"),
  dependencies: false,
  allowMissingRepository: true,
});
