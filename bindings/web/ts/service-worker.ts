// Keeps a copy of the site, so that the app works offline. Only the app registers it.
//
// The files of one version are fetched together and served together, so that a script never meets
// WebAssembly of another version. A new version takes over once the old one's tabs have closed.

/** TypeScript cannot have the types of a page and of a service worker in one project. */
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = self as unknown as {
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const folder = new URL("./", location.href).href;
/** Several copies of the site may share an origin. */
const cachePrefix = `lifewarp ${folder} `;
const cacheName = cachePrefix + SITE_VERSION;

async function keepFiles() {
  const cache = await caches.open(cacheName);
  await cache.addAll(SITE_FILES.map((name) => new Request(name, { cache: "no-cache" })));
}

async function dropOldVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(cachePrefix) && name !== cacheName) await caches.delete(name);
  }
  await scope.clients.claim();
}

async function answer(name: string, request: Request): Promise<Response> {
  const kept = await caches.match(name, { cacheName, ignoreVary: true });
  // Some hosts redirect index.html to its folder, and a page may not be served as a redirect.
  return kept ? new Response(kept.body, kept) : fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(keepFiles()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOldVersions()));
scope.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const path = origin + pathname;
  const name = path === folder ? "index.html" : SITE_FILES.find((own) => folder + own === path);
  if (name && event.request.method === "GET") event.respondWith(answer(name, event.request));
});
