// Patterns that come in from files and the clipboard, and files that go out.

import { type NamedFile, RULE_FILE } from "../core/protocol.js";
import type { App } from "./app.js";
import { byId, showError, showMessage } from "./page.js";
import { browseArchive } from "./panels/archive.js";
import type { Panels } from "./panels/index.js";

/** The engine must hold a file whole, and has 4 GiB of addresses for everything. */
const MAX_FILE_BYTES = 1 << 30;

export function download(name: string, content: Blob) {
  const link = document.createElement("a");
  [link.href, link.download] = [URL.createObjectURL(content), name];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Opens the first pattern among `files`, with any rule files. A rule file alone becomes the rule. */
async function openFiles(app: App, panels: Panels, files: File[]) {
  const tooLarge = files.find(({ size }) => size > MAX_FILE_BYTES);
  if (tooLarge) return showError(`${tooLarge.name} is over 1 GiB, so open it on the desktop`);
  const named: NamedFile[] = files.map((content) => ({ name: content.name, content }));
  const ruleFiles = named.filter(({ name }) => RULE_FILE.test(name));
  const [file, ...others] = named.filter((each) => !ruleFiles.includes(each));
  if (file) {
    const hasOpened =
      (await browseArchive(app, panels, file)) ||
      (await app.open({ pattern: { file }, ruleFiles }));
    if (hasOpened && others.length > 0) showMessage(`Only ${file.name} was opened`);
  } else if (ruleFiles[0] && app.status) {
    await app.board.ask("nothing", ruleFiles);
    const { topology, size } = app.status.grid;
    const rule = ruleFiles[0].name.replace(RULE_FILE, "");
    const problem = await app.answer({
      setRule: { rule, topology, size: size ?? "", crops: false },
    });
    showMessage(problem ?? `The rule is now ${rule}`, problem !== null);
  }
}

export function connectFiles(app: App, panels: Panels) {
  const chooser = byId<HTMLInputElement>("file");
  chooser.onchange = () => {
    void openFiles(app, panels, [...(chooser.files ?? [])]);
    // Otherwise choosing the same file again would not count as a change.
    chooser.value = "";
  };

  const isInTextBox = ({ target }: Event) =>
    target instanceof Element && target.matches("input, textarea");
  const markDropping = (isOver: boolean) => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragover", (event) => {
    event.preventDefault();
    markDropping(true);
  });
  addEventListener("dragleave", ({ relatedTarget }) => markDropping(relatedTarget !== null));
  addEventListener("drop", (event) => {
    markDropping(false);
    const [files, text] = [
      [...(event.dataTransfer?.files ?? [])],
      event.dataTransfer?.getData("text"),
    ];
    if (files.length === 0 && isInTextBox(event)) return;
    event.preventDefault();
    if (files.length > 0) void openFiles(app, panels, files);
    else if (text) void app.open({ pattern: { text } });
  });

  addEventListener("paste", (event) => {
    if (isInTextBox(event)) return;
    const [files, text] = [
      [...(event.clipboardData?.files ?? [])],
      event.clipboardData?.getData("text"),
    ];
    // Nobody wants to add a pattern to the demonstration, unless they have drawn on it.
    if (text && app.isDemonstration && !app.status?.edit) void app.open({ pattern: { text } });
    else if (text) app.board.send({ place: text });
    else void openFiles(app, panels, files);
  });

  app.onNotice((notice) => {
    if (!("clipboard" in notice)) return;
    // The paste panel is the clipboard of a phone, and of any browser that refuses the real one.
    byId<HTMLTextAreaElement>("paste-text").value =
      notice.clipboard.length < 1e5 ? notice.clipboard : "";
    copyText(notice.clipboard).catch(() => showMessage("Copied to the menu's Paste a pattern"));
  });
}

/** Fails if the browser refuses, as it does on a site without HTTPS. */
export async function copyText(text: string) {
  await navigator.clipboard.writeText(text);
}
