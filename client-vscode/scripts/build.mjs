import { build } from "esbuild";

const shared = { bundle: true, metafile: true, logLevel: "warning" };

const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: ["webview/panel.tsx", "webview/panel.css"],
    outdir: "dist/webview",
    target: "es2022",
    loader: { ".ttf": "file" },
    assetNames: "[name]",
  }),
]);

export const bundledFiles = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
