// Answers calls one at a time, and starts an instance of the engine whenever one is needed.

import fullGlue from "glue:full";
import smallGlue from "glue:small";
import { LifewarpError, messageOf } from "./errors.js";
import { Instance } from "./instance.js";
import { type Answer, type Build, type Call, type Drawn, RULE_FILE } from "./protocol.js";

export class Server {
  readonly #load: (build: Build) => Promise<BufferSource>;
  readonly #modules = new Map<Build, WebAssembly.Module>();
  readonly #instances = new Map<Build, Instance>();
  /** The last call to each build. Each has its own queue, so one can work while the other loads. */
  readonly #queues = new Map<Build, Promise<unknown>>();

  constructor(load: (build: Build) => Promise<BufferSource>) {
    this.#load = load;
  }

  answer(call: Call): Promise<Answer<unknown>> {
    const last = this.#queues.get(call.build) ?? Promise.resolve();
    const answer = last.then(() => this.#perform(call));
    this.#queues.set(
      call.build,
      answer.catch(() => {}),
    );
    return answer;
  }

  async #perform({ build, request, files = [] }: Call): Promise<Answer<unknown>> {
    const instance = this.#instances.get(build) ?? (await this.#start(build));
    try {
      for (const { name, content } of files) {
        await instance.call({ putFile: name }, new Uint8Array(await content.arrayBuffer()));
      }
      return await withBitmap(await instance.call(request), instance);
    } catch (error) {
      if (instance.hasStopped) this.#instances.delete(build);
      throw error;
    } finally {
      for (const { name } of files) {
        if (!RULE_FILE.test(name)) await this.#instances.get(build)?.call({ removeFile: name });
      }
    }
  }

  async #start(build: Build): Promise<Instance> {
    const [module, adapter] = await Promise.all([
      this.#compile(build),
      build === "full" ? describeAdapter() : undefined,
    ]);
    const instance = await Instance.start(module, build === "full" ? fullGlue : smallGlue);
    if (adapter) await instance.call({ offerGpu: adapter });
    this.#instances.set(build, instance);
    return instance;
  }

  async #compile(build: Build): Promise<WebAssembly.Module> {
    try {
      const module =
        this.#modules.get(build) ?? (await WebAssembly.compile(await this.#load(build)));
      this.#modules.set(build, module);
      return module;
    } catch (error) {
      const advice =
        error instanceof WebAssembly.CompileError
          ? ". It needs WebAssembly with SIMD, and 'wasm-unsafe-eval' in any content security policy"
          : "";
      throw new LifewarpError("failed", `the engine did not load: ${messageOf(error)}${advice}`);
    }
  }
}

/** The browser's GPU, if it has one and the engine could wait for it. */
async function describeAdapter() {
  if (!Instance.canSuspend) return undefined;
  const request = globalThis.navigator?.gpu?.requestAdapter({
    powerPreference: "high-performance",
  });
  const info = (await request?.catch(() => null))?.info;
  return info && { vendor: info.vendor, architecture: info.architecture };
}

/** Turns any picture into a bitmap, which a page can draw without copying its pixels. */
async function withBitmap(answer: Answer<Drawn | null>, instance: Instance) {
  const picture = answer.value?.picture;
  if (!picture) return answer;
  const pixels = () =>
    new ImageData(new Uint8ClampedArray(answer.bytes.buffer), picture.width, picture.height);
  const bitmap = picture.isOnGpu
    ? instance.canvas?.transferToImageBitmap()
    : await createImageBitmap(pixels());
  return { value: answer.value, bytes: new Uint8Array(), bitmap };
}
