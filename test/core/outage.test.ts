import { ask, deny } from "hookplane";
import { expect, it, onTestFinished } from "vitest";
import { assembleHooks } from "../../src/open.js";
import { openStore } from "../../src/store/index.js";
import { callTool, collect, never, newStorePath } from "../support/engine.js";

/** Hooks on a real store that can be cut off. `lost-reply` applies a write and then fails. */
async function unreliable(options: object = {}) {
  const real = await openStore(newStorePath());
  const link = { mode: "up" as "up" | "down" | "hung" | "lost-reply" };
  const store = new Proxy(real, {
    get(target: any, name) {
      if (typeof target[name] !== "function") return target[name];
      return async (...args: unknown[]) => {
        if (name === "close" || link.mode === "up") return target[name](...args);
        if (link.mode === "hung") return never();
        if (link.mode === "lost-reply") await target[name](...args);
        throw new Error("connection refused");
      };
    },
  });
  const warnings: string[] = [];
  const quiet = { onHookError() {}, onWarning: (text: string) => warnings.push(text) };
  const hooks = await assembleHooks({ store, options: { ...quiet, ...options } });
  onTestFinished(() => hooks.close());
  return { hooks, link, real, warnings };
}

it.each(["down", "lost-reply"] as const)("goes on while the store is %s, and catches up once", async (mode) => {
  const { hooks, link, real, warnings } = await unreliable();
  hooks.guard("tool_start", { name: "stateless" }, () => {});
  link.mode = mode;
  for (let n = 0; n < 3; n++) expect((await callTool(hooks, "t", {}, "s")).status).toBe("ok");
  await expect(hooks.flush()).rejects.toMatchObject({ code: "store" });
  link.mode = "up";
  await hooks.flush();
  expect(await collect(hooks.records())).toHaveLength(18);
  expect((await real.read("session/s")).rows).toContainEqual({ key: "count/t", value: "3" });
  expect((await real.verify()).ok).toBe(true);
  expect(warnings).toHaveLength(1);
});

const needs = {
  state: (_: any, ctx: any) => void ctx.state.get("x"),
  "a write": (_: any, ctx: any) => ctx.state.set("x", 1),
  counts: (_: any, ctx: any) => void ctx.session.count(),
  totals: async (_: any, ctx: any) => void (await ctx.totals({ tag: "tenant" })),
  once: async (_: any, ctx: any) => void (await ctx.once("k", () => 1)),
  "an approval": () => ask("sure?"),
};

it.each(Object.entries(needs))("fails closed while the store is down if a hook needs %s", async (_, guard) => {
  for (const mode of ["down", "hung"] as const) {
    const { hooks, link } = await unreliable({ storeTimeoutMs: 30 });
    hooks.guard("tool_start", { name: "needy" }, guard);
    link.mode = mode;
    const call = await hooks.session({ tags: { tenant: "a" } }, () => callTool(hooks));
    expect(call).toMatchObject({ status: "denied", ran: [] });
  }
});

it("does not let a shadow hook's need for state stop anything, nor an outage undo a denial", async () => {
  const { hooks, link } = await unreliable();
  hooks.guard("tool_start", { name: "shade", shadow: true }, needs.counts);
  hooks.guard("tool_start", { name: "no", tool: "bad" }, (_, ctx) => deny(`no ${ctx.run.count()}`));
  link.mode = "down";
  expect((await callTool(hooks)).status).toBe("ok");
  expect((await callTool(hooks, "bad")).reason).toBe("no 0");
});

it("under strict audit runs a tool only once its record is durable", async () => {
  const { hooks, link, real } = await unreliable({ audit: "strict" });
  const call = await callTool(hooks, "t", {}, "s", () => real.records({ type: "tool_start", limit: 9 }));
  expect(call.result).toHaveLength(1);
  link.mode = "down";
  expect(await callTool(hooks)).toMatchObject({ status: "denied", ran: [] });
});

it("leaves a gap marker for what did not fit, and still counts those calls", async () => {
  const { hooks, link, real } = await unreliable();
  link.mode = "down";
  const big = "-".repeat(8_000_000);
  for (let n = 0; n < 12; n++) await callTool(hooks, "t", {}, "s", big);
  link.mode = "up";
  await hooks.flush();
  const records = await collect(hooks.records({ sessionId: "s" }));
  const gaps = records.filter((record) => record.type === "gap");
  expect(gaps).toHaveLength(1);
  expect(records.length - 1 + gaps[0].lost).toBe(12 * 6);
  expect((await real.read("session/s")).rows).toContainEqual({ key: "count/t", value: "12" });
});
