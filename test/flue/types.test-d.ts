import { createHooks, openHooks } from "hookplane";
import { useHooks } from "hookplane/flue";
import { expectTypeOf } from "vitest";

expectTypeOf(useHooks(createHooks(), { sessionId: "ticket-17", tags: { tenant: "acme" } })).toBeVoid();
// @ts-expect-error An agent function is synchronous: await the hooks before it.
useHooks(openHooks());
// @ts-expect-error It is `sessionId`.
useHooks(createHooks(), { session: "ticket-17" });
