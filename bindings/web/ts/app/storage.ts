// What the browser keeps for the app. It may refuse to keep anything, as in some private windows.
//
// Each pattern that is opened or edited is a `Work` in IndexedDB. A tab notes which one it shows, and
// its generation and view, in session storage, which can still be written while the page is closing.

import type { Look } from "../board/types.js";
import type { Opening } from "../opening.js";

const MAX_DRAWINGS = 30;
/** Patterns that nobody has edited are kept only so that a tab can reload. */
const MAX_UNEDITED = 10;

export interface Work {
  key: string;
  name: string;
  time: number;
  isEdited: boolean;
  opening: Opening;
}

export interface TabNote {
  key: string;
  /** The start of the address's fragment. If that has changed, the user has followed another link. */
  fragment: string;
  presentation: Omit<Opening, "pattern">;
}

function result<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

async function works(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const opening = indexedDB.open("lifewarp", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("works", { keyPath: "key" });
    database = result(opening);
  }
  return (await database).transaction("works", mode).objectStore("works");
}

/** The newest first. */
export async function allWorks(): Promise<Work[]> {
  try {
    const found: Work[] = await result((await works("readonly")).getAll());
    return found.sort((one, other) => other.time - one.time);
  } catch {
    return [];
  }
}

/** Resolves once the work is on the disk. */
export async function keepWork(work: Work): Promise<void> {
  const store = await works("readwrite");
  store.put(work);
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
  const alike = (await allWorks()).filter(({ isEdited }) => isEdited === work.isEdited);
  for (const { key } of alike.slice(work.isEdited ? MAX_DRAWINGS : MAX_UNEDITED)) {
    (await works("readwrite")).delete(key);
  }
}

/** A value in local or session storage. Losing one costs little, so errors are ignored. */
function stored<Value>(storage: () => Storage, key: string) {
  return {
    get(): Value | undefined {
      try {
        return JSON.parse(storage().getItem(key) ?? "") ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(value: Value | null) {
      try {
        storage().setItem(key, JSON.stringify(value));
      } catch {
        // The value then lasts only as long as the page.
      }
    },
  };
}

export const tabNote = stored<TabNote>(() => sessionStorage, `lifewarp ${location.pathname}`);
export const chosenLook = stored<Partial<Look>>(() => localStorage, "lifewarp look");
