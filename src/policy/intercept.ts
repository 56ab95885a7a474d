import type { Context, HookOptions, Hooks, Plugin } from "../core/api.js";
import type { EventType } from "../core/events.js";

export type Handler = (event: { type: EventType }, ctx: Context) => unknown;
type Events = EventType | readonly EventType[] | "*";
export type Register = (events: Events, options: HookOptions, handler: Handler) => () => void;

/** The same hooks, except that each handler registered through them passes through `wrap` first. */
export function intercept(
  hooks: Hooks,
  wrap: (handler: Handler, events: Events, options: HookOptions) => Handler,
): Hooks {
  const through =
    (kind: "transform" | "guard" | "observe"): Register =>
    (events, options, handler) =>
      (hooks[kind] as Register)(events, options, wrap(handler, events, options));
  const wrapped = {
    ...hooks,
    transform: through("transform"),
    guard: through("guard"),
    observe: through("observe"),
    use(...plugins: readonly Plugin[]) {
      for (const plugin of plugins) plugin(wrapped);
      return wrapped;
    },
  } as Hooks;
  return wrapped;
}
