import type { ComponentChildren } from "preact";
import type { Resource } from "../lib/resource.js";

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Shows a resource once it is there. After a failed refresh, what was loaded before stays in view. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  if (from.data !== undefined) {
    // The header already says when the server or the store is away.
    const unsaid = from.error && from.error.status > 0 && from.error.status < 502;
    return (
      <>
        {unsaid && (
          <p class="banner bad" role="alert">
            {from.error?.message}
          </p>
        )}
        {children(from.data)}
      </>
    );
  }
  if (!from.error) {
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    );
  }
  return (
    <Empty title={from.error.status === 404 ? "Not found" : "This could not be loaded"}>
      <p role="alert">{from.error.message}</p>
      <div class="actions">
        <button type="button" onClick={from.reload}>
          Try again
        </button>
        <a class="button" href="#/runs">
          All runs
        </a>
      </div>
    </Empty>
  );
}
