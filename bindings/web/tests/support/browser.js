// Serves the site on this machine, and opens pages of it in Chromium.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, delimiter, extname, join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { site } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

/** As strict a policy as the site can run under. Every page and Worker is served with it. */
const STRICT_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'; img-src 'self'; connect-src 'self'; worker-src 'self'; manifest-src 'self'",
  "require-trusted-types-for 'script'",
].join("; ");

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

const WEBGPU_ON_SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = {
  viewport: { width: 390, height: 760 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
};

/** A static server for the site, and for pages that a test adds. */
export class Site {
  /** @type {Map<string, string | Uint8Array>} */
  extraFiles = new Map();
  /** The names of the files that have been asked for. @type {string[]} */
  requested = [];
  url = "";
  /** While this is set, no request is answered. */
  isDown = false;
  #server = createServer((request, response) => {
    if (this.isDown) return void response.destroy();
    const name = basename(new URL(request.url ?? "", this.url).pathname) || "index.html";
    const own = join(site, name);
    const content = this.extraFiles.get(name) ?? (existsSync(own) ? readFileSync(own) : undefined);
    this.requested.push(name);
    response.writeHead(content === undefined ? 404 : 200, {
      "content-type": TYPES[extname(name)] ?? "application/octet-stream",
      "access-control-allow-origin": "*",
      ...(this.isStrict && { "content-security-policy": STRICT_POLICY }),
    });
    response.end(content);
  });

  constructor(isStrict = true) {
    this.isStrict = isStrict;
  }

  async start() {
    await new Promise((resolve) => this.#server.listen(0, "127.0.0.1", () => resolve(null)));
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    this.url = `http://127.0.0.1:${port}/`;
    return this;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** Adds a page that loads the module, and returns its address. @param {string} body */
  pageWith(body, script = "lifewarp.js") {
    const name = `page-${this.extraFiles.size}.html`;
    const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width">`;
    const tags = `<link rel="icon" href="icon.svg"><script type="module" src="${script}"></script>`;
    this.extraFiles.set(name, `<!doctype html>${head}${tags}${body}`);
    return this.url + name;
  }
}

export function launch({ hasWebGpu = false } = {}) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const executablePath =
    process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  return chromium.launch({
    executablePath,
    args: hasWebGpu ? WEBGPU_ON_SWIFTSHADER : ["--disable-gpu"],
  });
}

/** Starts a server and a browser for the tests of one file. */
export function setUp({ hasWebGpu = false } = {}) {
  const server = new Site();
  /** @type {import("playwright-core").Browser} */
  let browser;
  before(async () => {
    [browser] = await Promise.all([launch({ hasWebGpu }), server.start()]);
  });
  after(async () => {
    await browser.close();
    server.stop();
  });

  /**
   * Opens a page with storage of its own. The test fails if the page throws, breaks the policy or
   * asks another host for anything.
   * @param {import("node:test").TestContext} test
   * @param {string} address
   * @param {import("playwright-core").BrowserContextOptions} options
   */
  async function open(test, address, options = DESKTOP) {
    const context = await browser.newContext({ serviceWorkers: "block", ...options });
    context.setDefaultTimeout(Number(process.env.LIFEWARP_TIMEOUT_MS ?? 90_000));
    /** @type {string[]} */
    const problems = [];
    context.on("weberror", (error) => problems.push(error.error().message));
    context.on("console", (message) => {
      if (/Security Policy|Trusted|WGSL|Invalid/.test(message.text()))
        problems.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(http:\/\/127\.0\.0\.1:|blob:|data:|file:)/.test(request.url()))
        problems.push(request.url());
    });
    test.after(async () => {
      await context.close();
      assert.deepEqual(problems, []);
    });
    const page = await context.newPage();
    await page.goto(new URL(address, server.url).href);
    return page;
  }
  return { server, open };
}

/** Saves a picture of the page in the folder that LIFEWARP_SCREENSHOTS names, if it names one.
 * @param {Page} page @param {string} name */
export async function screenshot(page, name) {
  const folder = process.env.LIFEWARP_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`) });
}

/**
 * Runs soups through the module in a page, and returns each one's engine and digest.
 * @param {Page} page
 * @param {import("../../ts/lifewarp.js").Options[]} soups
 * @param {number} generations
 */
export function runSoupsIn(page, soups, generations) {
  return page.evaluate(
    async ({ soups, generations }) => {
      const { Simulation } = await import(`${location.origin}/lifewarp.js`);
      const results = [];
      for (const options of soups) {
        const life = await Simulation.soup(0.4, { seed: 7, ...options });
        await life.step(generations);
        results.push([life.engine, await life.digest()]);
      }
      return results;
    },
    { soups, generations },
  );
}
