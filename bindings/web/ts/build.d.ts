// What `build.mjs` supplies.

/** wasm-bindgen's JavaScript for a build. */
declare module "glue:*" {
  const glue: import("./core/instance.js").Glue;
  export default glue;
}

/** A style sheet's text. */
declare module "*.css" {
  const text: string;
  export default text;
}

/** Whether this is the build for `lifewarp.html`, in which nothing can be fetched. */
declare const IS_ONE_FILE: boolean;

/** For the service worker: the names of the site's files, and a hash of their contents. */
declare const SITE_FILES: string[];
declare const SITE_VERSION: string;
