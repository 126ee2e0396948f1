// Starts the app: connects the controls, and opens the first pattern.

// This must come first, to copy the page before anything has changed it.
import "./own-page.js";
import { Gestures } from "../board/gestures.js";
import { trusted } from "../core/start-worker.js";
import { readLink } from "../link.js";
import { App, fragmentOfAddress } from "./app.js";
import { connectButtons } from "./buttons.js";
import { connectFiles } from "./files.js";
import { connectGraph } from "./graph.js";
import { connectKeys } from "./keys.js";
import { byId, showError } from "./page.js";
import { connectPanels } from "./panels/index.js";
import { connectReadouts } from "./readouts.js";
import { allWorks, tabNote } from "./storage.js";

const app = new App();

/** Returns whether the address, or the saved page, had a pattern that opened. */
async function openLink(): Promise<boolean> {
  const embedded = document.getElementById("embedded-link")?.textContent;
  const opening = (await readLink(location.hash)) ?? (embedded && (await readLink(embedded, true)));
  return Boolean(opening && (await app.open(opening, { keepsAddress: true })));
}

/** Returns whether this tab had a pattern before it was reloaded. */
async function reopenTab(): Promise<boolean> {
  const note = tabNote.get();
  if (note?.fragment !== fragmentOfAddress()) return false;
  const work = (await allWorks()).find(({ key }) => key === note.key);
  if (!work) showError("this browser no longer has the pattern that was open in this tab");
  const details = { work, keepsAddress: true };
  return Boolean(work && (await app.open({ ...work.opening, ...note.presentation }, details)));
}

function demonstrate(): Promise<boolean> {
  const { clientWidth, clientHeight } = app.board.canvas;
  const plays = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  return app.open({ pattern: { demonstration: [clientWidth, clientHeight] }, plays });
}

async function openFirstPattern() {
  const hasOpened = (await reopenTab()) || (await openLink().catch(showError));
  if (hasOpened) return;
  // Opening a pattern dismisses any message, but the reason why a link failed must stay.
  const problem = byId("message").hidden ? undefined : byId("message-text").textContent;
  const isShown = await demonstrate();
  byId("welcome").hidden = !isShown;
  if (problem) showError(problem);
  const latest = (await allWorks()).find(({ isEdited }) => isEdited);
  if (latest) {
    byId("continue").hidden = false;
    byId("continue").onclick = () => app.open(latest.opening, { work: latest });
  }
}

new Gestures(app.board, () => true);
const panels = connectPanels(app);
const actions = connectButtons(app, panels);
connectReadouts(app);
connectGraph(app);
connectKeys(app, panels, actions);
connectFiles(app, panels);
addEventListener("hashchange", () => openLink().catch(showError));
addEventListener("unhandledrejection", ({ reason }) => showError(reason));

openFirstPattern().then(() => {
  // Register the service worker only now, so that its downloads for offline use do not compete with
  // those of the first pattern.
  if (!IS_ONE_FILE) navigator.serviceWorker?.register(trusted("service-worker.js")).catch(() => {});
});
