// Starts the engine's Worker, wherever its script is and however strict the page's policy.

import type { ToWorker } from "./protocol.js";

interface TrustedTypes {
  createPolicy(name: string, rules: ScriptPolicy): ScriptPolicy;
}

interface ScriptPolicy {
  createScriptURL(url: string): string;
}

let policy: ScriptPolicy | undefined;

/** Marks one of our own URLs as safe to run, for pages that require Trusted Types. */
export function trusted(url: string): string {
  const rules = { createScriptURL: (own: string) => own };
  const trustedTypes: TrustedTypes | undefined = Reflect.get(globalThis, "trustedTypes");
  try {
    policy ??= trustedTypes?.createPolicy("lifewarp", rules);
  } catch {
    // The page allows no policy of this name. It may still have a default one.
    policy = rules;
  }
  return (policy ?? rules).createScriptURL(url);
}

function fromText(script: string): Worker {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return new Worker(trusted(url), { name: "lifewarp" });
}

export function startWorker(): { worker: Worker; firstMessages: ToWorker[] } {
  if (IS_ONE_FILE) {
    const embedded = (id: string) => document.getElementById(id)?.textContent ?? "";
    const firstMessages = [{ packedWasm: embedded("embedded-wasm") }];
    return { worker: fromText(embedded("embedded-worker")), firstMessages };
  }
  const url = new URL("./worker.js", import.meta.url);
  // A Worker's own script must be of the page's origin, but that script may import from another.
  const worker =
    url.origin === location.origin
      ? new Worker(trusted(url.href), { name: "lifewarp", type: "module" })
      : fromText(`import(${JSON.stringify(url.href)}).catch(reportError)`);
  return { worker, firstMessages: [] };
}
