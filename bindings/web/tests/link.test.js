// The parser of links, by itself, on damaged copies of valid links.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { buildSync } from "esbuild";
import { GLIDER, project } from "./support/site.js";

const SAMPLES = [
  "rle=bo$2bo$3o!&rule=B36/S23:T30+5,20&x=15&y=-10&zoom=20&span=3.5&gen=7",
  "soup=0.5&size=64x32&topology=torus&synchrony=0.9&noise=1e-3&seed=7&play=1&speed=max",
  `data=${deflateSync(GLIDER).toString("base64url")}&theme=ice`,
];
const INSERTIONS = [
  "",
  "0",
  "9",
  "-",
  ".",
  "&",
  "=",
  "%",
  "+",
  "é",
  "%E2",
  "e999",
  "9".repeat(400),
];

async function importLinks() {
  const entryPoints = [join(project, "bindings/web/ts/link.ts")];
  const [file] = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles;
  return import(`data:text/javascript,${encodeURIComponent(file?.text ?? "")}`);
}

test("a damaged link is refused with a message, or can be written and read again", async () => {
  const { readLink, writeLink } = await importLinks();
  let state = 1970;
  const below = (/** @type {number} */ end) => {
    state = (state * 48271) % 2147483647;
    return state % end;
  };
  let opened = 0;
  for (let round = 0; round < 6000; round++) {
    let link = SAMPLES[below(SAMPLES.length)] ?? "";
    for (let edits = 1 + below(3); edits > 0; edits--) {
      const at = below(link.length);
      link = link.slice(0, at) + INSERTIONS[below(INSERTIONS.length)] + link.slice(at + below(3));
    }
    const opening = await readLink(link).catch((/** @type {Error} */ error) => {
      assert.match(error.message, /this link cannot be opened/, link);
    });
    if (opening === undefined) continue;
    opened++;
    const again = await readLink(await writeLink(opening)).catch(() => assert.fail(link));
    assert.deepEqual([again.rule, again.noise], [opening.rule, opening.noise], link);
  }
  assert.ok(opened > 1000 && opened < 5000, `${opened} links opened`);
});
