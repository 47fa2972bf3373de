/** Installs the wheel that the extension carries, with uv or with Python's own venv and pip. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { messageOf } from "../text";
import { onPath } from "./discovery";
import { markReady, newEnvironment, programIn, type EnvironmentStore } from "./installations";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const REQUIRE_VERSION =
  "import sys; sys.exit(sys.version_info < (3, 11) and 'it is older than 3.11')";

export interface Installation {
  /** The folder with the wheel and `constraints.txt`. */
  bundle: string;
  searchPath: string;
  signal: AbortSignal;
  onStep: (message: string) => void;
  onOutput: (line: string) => void;
}

/** Gives the new `planrun` executable. One that fails leaves nothing behind. */
export async function installServer(
  store: EnvironmentStore,
  installation: Installation,
): Promise<string> {
  const { bundle, signal, onStep } = installation;
  const wheels = readdirSync(bundle).filter((name) => name.endsWith(".whl"));
  // Nobody can add an extra to a private environment later.
  const wanted = wheels.map((wheel) => `${wheel}[notify]`);
  const environment = await newEnvironment(store);
  try {
    onStep("making a private environment");
    const installer = await create(environment, installation);
    onStep("fetching its libraries");
    await run([...installer, "--constraint", "constraints.txt", ...wanted], installation).catch(
      (error: unknown) => {
        throw new Error(`${messageOf(error)} Check that your package index can be reached.`);
      },
    );
    await markReady(store, environment);
    return programIn(environment, "planrun");
  } catch (error) {
    await rm(environment, { recursive: true, force: true });
    throw signal.aborted ? new Error("You cancelled it.") : error;
  }
}

/** Gives the command that installs packages into it. */
async function create(environment: string, installation: Installation): Promise<string[]> {
  const python = programIn(environment, "python");
  let failure = "";
  for (const name of ["uv", ...PYTHONS]) {
    const program = onPath(name, installation.searchPath);
    if (!program) continue;
    try {
      if (name === "uv") {
        await run(
          [program, "venv", "--no-project", "--python", ">=3.11", environment],
          installation,
        );
        return [program, "pip", "install", "--python", python];
      }
      await run([program, "-I", "-c", REQUIRE_VERSION], installation);
      await run([program, "-I", "-m", "venv", "--clear", environment], installation);
      return [python, "-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
    } catch (error) {
      installation.signal.throwIfAborted();
      failure = ` ${messageOf(error)}`;
    }
  }
  throw new Error(
    "It needs uv, or Python 3.11 or later with its venv module, on PATH. " +
      `Install one of them, then try again.${failure}`,
  );
}

async function run([program = "", ...args]: string[], installation: Installation): Promise<void> {
  const { bundle, signal, onOutput, onStep } = installation;
  onOutput([program, ...args].join(" "));
  // Not in the workspace, whose files could otherwise choose the Python or the package index.
  const child = spawn(program, args, { cwd: bundle, signal, stdio: ["ignore", "pipe", "pipe"] });
  let lastLine = "";
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      onOutput(line);
      lastLine = line.trim() || lastLine;
      const library = /^(?:Collecting|Downloading) ([\w.-]+)/.exec(line)?.[1];
      if (library) onStep(`fetching ${library}`);
      else if (line.startsWith("Installing")) onStep("unpacking its libraries");
    });
  }
  const [code] = (await once(child, "close")) as [number | null];
  if (code !== 0) throw new Error(`${basename(program)} failed: "${lastLine}".`);
}
