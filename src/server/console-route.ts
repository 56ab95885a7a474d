import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Hono } from "hono";
import { etag } from "hono/etag";

const files = [
  ["/", "index.html", "text/html"],
  ["/console.js", "console.js", "text/javascript"],
  ["/console.css", "console.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const;

/** The prebuilt console. It holds no data, so it needs no token; and no request names a path on disk. */
export function consoleRoute(): Hono {
  const folder = join(createRequire(import.meta.url).resolve("hookplane/package.json"), "../dist/console");
  const app = new Hono();
  for (const [path, name, type] of files) {
    const headers = { "content-type": `${type}; charset=utf-8`, "cache-control": "no-cache" };
    app.get(path, etag(), async (c) => c.body(await readFile(join(folder, name), "utf8"), 200, headers));
  }
  return app;
}
