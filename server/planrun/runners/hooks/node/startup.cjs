// Runs as each Node of a check starts, and installs the hook of the runner that it is, if any.

const fs = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { VARIABLE } = require("./recorder.cjs");

const folder = process.env[VARIABLE];
if (folder && isMainThread && fs.existsSync(folder)) {
  const script = process.argv[1] ?? "";
  const program = fs.existsSync(script) ? fs.realpathSync(script) : "";
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/.exec(program)?.[1];
  if (mocha || /\/(bin\/(jest\.js|tsc)|vitest\.mjs)$/.test(program)) runOnce(program);
  if (process.execArgv.includes("--test")) require("./node_test.cjs").install();
  else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) require("./jest.cjs").install();
  else if (program.endsWith("/vitest/vitest.mjs")) require("./vitest.cjs").install();
  else if (mocha) require("./mocha.cjs").install(mocha);
}

/**
 * Takes out the options that would have it wait for changes for ever.
 * @param {string} program
 */
function runOnce(program) {
  // jest's `-w` is the number of workers.
  const isJest = program.endsWith("jest.js");
  const watches = (/** @type {string} */ word) =>
    /^--watch(All|-all)?(=true)?$/.test(word) || (word === "-w" && !isJest);
  const words = process.argv.slice(2);
  const kept = words.filter((word, at) => !watches(word) || words[at + 1] === "false");
  if (program.endsWith("vitest.mjs") && /^(watch|dev)$/.test(kept[0] ?? "")) kept[0] = "run";
  process.argv.splice(2, Infinity, ...kept);
}
