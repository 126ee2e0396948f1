// Assembles the site from the TypeScript, the files in `site/` and wasm-bindgen's output.
// `scripts/web` runs it as: node build.mjs WASM_FOLDER SITE_FOLDER

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import * as esbuild from "esbuild";

const here = import.meta.dirname;
const [wasmFolder = "", site = ""] = process.argv.slice(2);
if (!site) throw new Error("run scripts/web, which gives the folders");

/** @param {string[]} path */
const text = (...path) => readFileSync(join(...path), "utf8");
/** @param {string} name @param {string | Uint8Array} content */
const write = (name, content) => writeFileSync(join(site, name), content);

/**
 * Serves `glue:small` and `glue:full`. wasm-bindgen's module keeps one instance in its globals. Wrapped
 * in a function, it can serve a new instance after a panic has ended the last.
 * @type {esbuild.Plugin}
 */
const glue = {
  name: "glue",
  setup(build) {
    build.onResolve({ filter: /^glue:/ }, ({ path }) => ({ path, namespace: "glue" }));
    build.onLoad({ filter: /./, namespace: "glue" }, ({ path }) => {
      const module = text(wasmFolder, path.slice("glue:".length), "core_bg.js");
      const names = [...module.matchAll(/^export (?:function|const) (\w+)/gm)].map((it) => it[1]);
      const body = module.replaceAll(/^export /gm, "");
      return { contents: `export default function (host) {\n${body}\nreturn { ${names} };\n}` };
    });
  },
};

/** @param {string} entry @param {{ isOneFile?: boolean, define?: Record<string, string> }} options */
async function bundle(entry, { isOneFile = false, define = {} } = {}) {
  const { outputFiles } = await esbuild.build({
    entryPoints: [join(here, entry)],
    bundle: true,
    minify: true,
    write: false,
    format: isOneFile ? "iife" : "esm",
    target: ["chrome111", "firefox115", "safari16.4"],
    loader: entry.endsWith(".css") ? {} : { ".css": "text" },
    external: ["./worker.js"],
    define: { IS_ONE_FILE: `${isOneFile}`, ...define, ...(isOneFile && { "import.meta": "{}" }) },
    plugins: [glue],
  });
  return outputFiles?.[0]?.text ?? "";
}

/** @param {string} page @param {string} old @param {string} replacement */
function replaced(page, old, replacement) {
  if (!page.includes(old)) throw new Error(`site/index.html lacks ${old}`);
  return page.replace(old, () => replacement);
}

/** @param {string | Uint8Array} content @param {"base64" | "hex"} encoding */
const sha256 = (content, encoding) => createHash("sha256").update(content).digest(encoding);

/** The app as one file. Its policy allows its own script and style by their hashes, and no fetch. */
async function oneFile() {
  const script = await bundle("ts/app/main.ts", { isOneFile: true });
  const worker = await bundle("ts/core/worker.ts", { isOneFile: true });
  const style = text(site, "app.css");
  const wasm = deflateSync(readFileSync(join(site, "full.wasm")), { level: 9 }).toString("base64");
  const icon = Buffer.from(text(site, "icon.svg")).toString("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${sha256(script, "base64")}' 'wasm-unsafe-eval'`,
    `style-src 'sha256-${sha256(style, "base64")}'`,
    "worker-src blob:; img-src data:; base-uri 'none'; form-action 'none'",
  ].join("; ");
  const scripts = [
    '<script type="text/plain" id="embedded-link"></script>',
    `<script type="text/plain" id="embedded-worker">${worker}</script>`,
    `<script type="text/plain" id="embedded-wasm">${wasm}</script>`,
    `<script>${script}</script>`,
  ];
  let page = text(site, "index.html").replace(/(?<=Security-Policy" content=")[^"]*/, policy);
  page = replaced(page, '<link rel="stylesheet" href="app.css">', `<style>${style}</style>`);
  page = replaced(page, '<link rel="manifest" href="manifest.webmanifest">', "");
  page = replaced(page, 'href="icon.svg"', `href="data:image/svg+xml;base64,${icon}"`);
  return replaced(page, '<script type="module" src="app.js"></script>', scripts.join("\n"));
}

/** The service worker lists the files, and changes whenever one of them does. */
async function serviceWorker() {
  const files = readdirSync(site).sort();
  const hashes = files.map((name) => sha256(readFileSync(join(site, name)), "hex"));
  const version = sha256(hashes.join(), "hex").slice(0, 16);
  const define = { SITE_FILES: JSON.stringify(files), SITE_VERSION: JSON.stringify(version) };
  return bundle("ts/service-worker.ts", { define });
}

/** Adds what makes the folder an npm package. */
function addPackage() {
  const tsc = join(here, "node_modules/typescript/bin/tsc");
  const options = ["-p", join(here, "tsconfig.types.json"), "--outDir", join(site, "types")];
  execFileSync(process.execPath, [tsc, ...options], { stdio: "inherit" });
  write("lifewarp.d.ts", 'export * from "./types/lifewarp.js";\n');
  const licences = ["LICENSE-APACHE", "LICENSE-MIT"];
  for (const name of licences) cpSync(join(here, "../..", name), join(site, name));
  cpSync(join(here, "../../docs/web.md"), join(site, "README.md"));
  const manifest = {
    name: "lifewarp",
    version: /^version = "(.*)"/m.exec(text(here, "Cargo.toml"))?.[1],
    description: "Conway's Game of Life: a fast simulator, and a viewer for any page",
    license: "MIT OR Apache-2.0",
    type: "module",
    exports: { ".": { types: "./lifewarp.d.ts", default: "./lifewarp.js" }, "./*": "./*" },
    engines: { node: ">=20.16" },
  };
  write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
}

rmSync(site, { recursive: true, force: true });
mkdirSync(site, { recursive: true });
for (const name of ["index.html", "icon.svg", "manifest.webmanifest"]) {
  cpSync(join(here, "site", name), join(site, name));
}
for (const build of ["small", "full"]) {
  cpSync(join(wasmFolder, build, "core_bg.wasm"), join(site, `${build}.wasm`));
}
write("lifewarp.js", await bundle("ts/lifewarp.ts"));
write("worker.js", await bundle("ts/core/worker.ts"));
write("app.js", await bundle("ts/app/main.ts"));
write("app.css", await bundle("site/app.css"));
write("lifewarp.html", await oneFile());
write("service-worker.js", await serviceWorker());
addPackage();
console.log(`The site is in ${site}`);
