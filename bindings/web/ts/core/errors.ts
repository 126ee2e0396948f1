/**
 * What went wrong:
 *
 * - `input`: a pattern, a rule or an argument cannot be used.
 * - `memory`: the pattern is too large. A simulation keeps its last whole generation.
 * - `gpu`: there is no GPU, or it has failed.
 * - `lost`: the engine stopped, and everything that it had open is gone.
 * - `failed`: anything else.
 */
export type ErrorKind = "input" | "memory" | "gpu" | "lost" | "failed";

/** An error from lifewarp. Its message is written for the user, and is plain text. */
export class LifewarpError extends Error {
  override readonly name = "LifewarpError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message as a sentence. The engine's messages start in lower case, and have no full stop. */
export function sentence(message: string): string {
  const startsWithFileName = /^\S*[.:]\S/.test(message);
  const text = startsWithFileName ? message : message.charAt(0).toUpperCase() + message.slice(1);
  return /[.?!…]$/.test(text) ? text : `${text}.`;
}
