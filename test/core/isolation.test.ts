import { createHooks } from "hookplane";
import { describe, expect, it } from "vitest";
import { peek, sleep, stored, watch } from "../support/engine.js";

describe.each([
  ["in memory", async () => createHooks({ onHookError() {} })],
  ["with a store", () => stored()],
])("%s", (_, open) => {
  it("lets nothing cross between 100 interleaved runs", async () => {
    const hooks = await open();
    const wrong: unknown[] = [];
    hooks.guard<any>("tool_start", { name: "mine" }, async (e, ctx) => {
      const totals = await ctx.totals({ tag: "tenant" });
      const seen = [e.sessionId, e.tags.tenant, ctx.state.get("id") ?? e.args.id, ctx.session.count(), totals.count()];
      if (String(seen) !== String([e.args.id, e.args.id, e.args.id, e.args.n, e.args.n])) wrong.push(seen);
      ctx.state.set("id", e.args.id);
    });
    const one = (id: string) =>
      hooks.session({ id, tags: { tenant: id } }, () =>
        hooks.run({}, async (run) => {
          for (const n of [0, 1, 2])
            wrong.push(...((await run.tool({ tool: "t", args: { id, n } }, () => sleep(n))).reason ?? []));
        }),
      );
    await Promise.all(Array.from({ length: 100 }, (_, id) => one(`id${id}`)));
    expect(wrong).toEqual([]);
  });

  it("keeps the events and the cost of 100 interleaved runs apart", async () => {
    const hooks = await open();
    const { records, of } = watch(hooks);
    const ids = Array.from({ length: 100 }, (_, at) => at + 1);
    const one = (id: number) =>
      hooks.session({ id: `s${id}`, tags: { tenant: `t${id}` } }, () =>
        hooks.run({ agent: `a${id}` }, async (run) => {
          for (const _ of [0, 1]) {
            // At $2 a million, each call costs `id` cents.
            const reply = { text: "ok", usage: { inputTokens: id * 5000, outputTokens: 0 } };
            await run.llm({ model: "gpt-4.1" }, () => sleep(id % 7, reply));
          }
        }),
      );
    await Promise.all(ids.map(one));
    const ends = await of("run_end");
    const cents = ({ costUsd }: any) => Math.round(costUsd * 100);
    for (const id of ids) {
      const end = ends.find(({ sessionId }) => sessionId === `s${id}`);
      const own = records.filter(({ runId }) => runId === end.runId);
      expect(own.map((e) => `${e.sessionId} ${e.tags.tenant} ${e.agent}`)).toEqual(
        Array(8).fill(`s${id} t${id} a${id}`),
      );
      const read = async (ctx: any) => [ctx.session, await ctx.totals({ tag: "tenant" })].map(cents);
      const totals = await peek(hooks, read, { sessionId: `s${id}`, tags: { tenant: `t${id}` } });
      expect([cents(end), ...totals]).toEqual([2 * id, 2 * id, 2 * id]);
    }
  });
});
