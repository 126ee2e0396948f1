// Makes links and HTML for other pages, and saves files.

import { messageOf, sentence } from "../../core/errors.js";
import { MAX_LINK_LENGTH, writeLink } from "../../link.js";
import type { App } from "../app.js";
import { copyText, download } from "../files.js";
import { pageWith } from "../own-page.js";
import { all, byId, showError, showMessage } from "../page.js";
import { onACopy } from "./background.js";
import type { Section } from "./section.js";

/** Many chat and mail programs cut a link off at about this length. */
const SAFE_LINK_LENGTH = 2000;
/** A text box takes long to lay out more than this. */
const MAX_SHOWN_LENGTH = 20_000;
const GIF_SIDE_PIXELS = 800;

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

export function connectShare(app: App): Section {
  const linkBox = byId<HTMLInputElement>("share-link");
  const fileName = (extension: string) =>
    `${app.status?.name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "pattern"}.${extension}`;

  /** Shows the link for the pattern as it is now, and returns it unless it would be too long. */
  async function makeLink(): Promise<string | undefined> {
    const link = `${location.href.replace(/[?#].*/, "")}#${await writeLink(await app.sharedOpening())}`;
    const fits = link.length <= MAX_LINK_LENGTH;
    linkBox.value = link.length <= MAX_SHOWN_LENGTH ? link : "";
    linkBox.placeholder = fits ? "Too long to show, but it can be copied" : "Too large for a link";
    byId("share-note").textContent =
      location.protocol === "file:"
        ? "This link opens only on this computer. To share the pattern, save it as a page."
        : link.length > SAFE_LINK_LENGTH
          ? "Some programs cut off a link this long. Saving it as a page is safer."
          : "The pattern is in the link itself. Nothing is uploaded.";
    return fits ? link : undefined;
  }

  async function copy(text: string, what: string) {
    try {
      await copyText(text);
      showMessage(`Copied ${what}`);
    } catch {
      linkBox.value = text;
      linkBox.select();
      showMessage("This browser does not let the page copy, so copy the selected text yourself");
    }
  }

  linkBox.onfocus = () => linkBox.select();
  byId("share-copy").onclick = async () => {
    const link = await makeLink();
    if (link) await copy(link, "the link");
    else showError("this pattern is too large for a link, so save it as a page");
  };
  byId("share-embed").hidden = IS_ONE_FILE;
  byId("share-embed").onclick = async () => {
    const rle = await (await app.snapshot("now", "pattern.rle")).file.content.text();
    const script = `<script type="module" src="${new URL("./lifewarp.js", location.href)}"></script>`;
    await copy(
      `${script}\n<life-warp autoplay>\n${escaped(rle)}</life-warp>\n`,
      "a viewer for your page",
    );
  };

  async function save(extension: string) {
    const name = fileName(extension);
    if (extension === "html") {
      const opening = { ...(await app.sharedOpening()), plays: true };
      return download(name, await pageWith(await writeLink(opening)));
    }
    const { file, warnings } = await app.snapshot("now", name);
    download(name, file.content);
    if (warnings.length > 0) showError(warnings.join("\n"));
  }
  for (const button of all("[data-save]")) button.onclick = () => save(button.dataset.save ?? "");

  let gif: AbortController | undefined;
  async function saveGif() {
    if (!app.status) return;
    const { scene, look } = app.status;
    const { graph: _, lines, ...style } = look;
    const region = scene.visible;
    const filling = GIF_SIDE_PIXELS / Math.max(region.width, region.height);
    const scale =
      filling >= 1 ? Math.min(32, Math.floor(filling)) : 2 ** Math.floor(Math.log2(filling));
    const [frames, every] = ["gif-frames", "gif-every"].map(
      (id) => byId<HTMLInputElement>(id).valueAsNumber,
    );
    const options = { ...style, lines: lines && undefined, region, scale, frames, every };
    const name = fileName("gif");
    gif = new AbortController();
    byId("gif-save").textContent = "Stop making the GIF";
    try {
      const bytes = await onACopy(app, "now", gif.signal, (copy) => copy.toFile(name, options));
      if (bytes) download(name, new Blob([bytes], { type: "image/gif" }));
    } finally {
      gif = undefined;
      byId("gif-save").textContent = "Save a GIF";
    }
  }
  byId("gif-form").onsubmit = (event) => {
    event.preventDefault();
    if (gif) gif.abort();
    else void saveGif();
  };

  return {
    async onShow() {
      linkBox.value = "";
      await makeLink().catch((error) => {
        byId("share-note").textContent = sentence(messageOf(error));
      });
    },
  };
}
