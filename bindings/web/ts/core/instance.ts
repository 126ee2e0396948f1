// One running copy of the WebAssembly module. `bindings/web/src/lib.rs` is the other end.

import { LifewarpError, messageOf } from "./errors.js";

/** The functions that the module calls. */
export interface Host {
  request(): string;
  requestBytes(): Uint8Array;
  reply(json: string, bytes: Uint8Array): void;
  panicked(message: string): void;
  resume(): void;
  canvas(): OffscreenCanvas;
}

/** wasm-bindgen's JavaScript, which `build.mjs` wraps so that each instance can have its own. */
export type Glue = (host: Host) => Record<string, WebAssembly.ImportValue> & {
  __wbg_set_wasm(exports: WebAssembly.Exports): void;
};

/** JavaScript Promise Integration, which lets synchronous WebAssembly wait for a promise. */
interface Jspi {
  Suspending: new (wait: () => Promise<void>) => WebAssembly.ImportValue;
  promising(exported: () => void): () => Promise<void>;
}

/** A suspended module is resumed after this long to poll the GPU, in case no callback wakes it. */
const MAX_SUSPENSION_MS = 50;
const NO_BYTES = new Uint8Array();

export class Instance {
  /** The canvas on which the module draws with WebGPU. */
  canvas: OffscreenCanvas | undefined;
  /** Whether it has panicked or run out of memory. It must not be used again. */
  hasStopped = false;
  #serve: () => void | Promise<void> = () => {};
  #request = { json: "", bytes: NO_BYTES as Uint8Array };
  #reply = { json: "", bytes: NO_BYTES };
  #panic: string | undefined;
  #resume = () => {};

  /** Whether an instance can wait for a GPU. */
  static get canSuspend(): boolean {
    return "Suspending" in WebAssembly;
  }

  static async start(module: WebAssembly.Module, glue: Glue): Promise<Instance> {
    const instance = new Instance();
    const imports = glue(instance.#host());
    const jspi = WebAssembly as unknown as Jspi;
    // Only a direct import can suspend, so this takes the place of the glue's own function.
    const suspend = Object.keys(imports).find((name) => name.startsWith("__wbg_suspend_"));
    if (suspend && Instance.canSuspend) {
      imports[suspend] = new jspi.Suspending(() => instance.#suspend());
    }
    const { exports } = await WebAssembly.instantiate(module, { "./core_bg.js": imports });
    imports.__wbg_set_wasm(exports);
    (exports.__wbindgen_start as (() => void) | undefined)?.();
    const serve = exports.serve as () => void;
    instance.#serve = Instance.canSuspend ? jspi.promising(serve) : serve;
    return instance;
  }

  #host(): Host {
    return {
      request: () => this.#request.json,
      requestBytes: () => this.#request.bytes,
      reply: (json, bytes) => {
        this.#reply = { json, bytes: bytes.slice() };
      },
      panicked: (message) => {
        this.#panic = message;
      },
      resume: () => this.#resume(),
      canvas: () => (this.canvas ??= new OffscreenCanvas(1, 1)),
    };
  }

  #suspend(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, MAX_SUSPENSION_MS);
      this.#resume = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Carries out one request. The previous request must have ended. */
  async call(request: unknown, bytes: Uint8Array = NO_BYTES) {
    this.#request = { json: JSON.stringify(request), bytes };
    try {
      await this.#serve();
    } catch (trap) {
      this.hasStopped = true;
      // Running out of memory is the one way in which the module stops with no panic.
      const isFull = !this.#panic && trap instanceof WebAssembly.RuntimeError;
      const why = isFull ? "it ran out of memory" : (this.#panic ?? messageOf(trap));
      throw new LifewarpError("lost", `the engine stopped: ${why}`);
    } finally {
      this.#request = { json: "", bytes: NO_BYTES };
    }
    const { value, error } = JSON.parse(this.#reply.json);
    if (error) throw new LifewarpError(error.kind, error.message);
    return { value, bytes: this.#reply.bytes };
  }
}
