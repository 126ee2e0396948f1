// Makes the file that "Save as a page" gives: `lifewarp.html`, with a link's fragment inside it.

import { LifewarpError } from "../core/errors.js";

/** `lifewarp.html` cannot fetch itself from a disk, so it keeps a copy of itself as it was loaded. */
const untouched = IS_ONE_FILE ? (document.documentElement.cloneNode(true) as Element) : undefined;

async function emptyPage(): Promise<string> {
  if (untouched) return `<!doctype html>\n${untouched.outerHTML}`;
  const response = await fetch(new URL("./lifewarp.html", import.meta.url));
  if (!response.ok) throw new LifewarpError("failed", "this site lacks its lifewarp.html");
  return response.text();
}

/** `fragment` must come from `writeLink`, which escapes everything that could be markup. */
export async function pageWith(fragment: string): Promise<Blob> {
  const page = await emptyPage();
  const opening = 'id="embedded-link">';
  const start = page.indexOf(opening) + opening.length;
  const parts = [page.slice(0, start), fragment, page.slice(page.indexOf("<", start))];
  return new Blob(parts, { type: "text/html" });
}
