// Makes 50,000 runs, each in a new session and a tenth aborted, and prints the heap after 20,000 and after all.
import { createHooks } from "hookplane";

const hooks = createHooks();
hooks.guard("tool_start", { name: "counts" }, (_, ctx) => ctx.state.set("calls", ctx.session.count() + 1));
hooks.observe("*", { name: "reads" }, () => {});

let aborted = 0;
async function heapAfter(from, to) {
  for (let n = from; n < to; n++) {
    const controller = new AbortController();
    await hooks
      .run({ sessionId: `session-${n}`, signal: controller.signal }, async (run) => {
        await run.tool({ tool: "step" }, () => n % 10 || controller.abort());
        await run.stop({});
      })
      .catch((error) => {
        if (error.name !== "AbortError") throw error;
        aborted++;
      });
    if (n % 500 === 0) await hooks.flush();
  }
  await hooks.flush();
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

// By 20,000 the default of 10,000 sessions has been filled, and replaced once.
const early = await heapAfter(0, 20_000);
const late = await heapAfter(20_000, 50_000);
console.log(JSON.stringify({ early, late, aborted }));
