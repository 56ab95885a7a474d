import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { createHooks, deny } from "hookplane";
import { compare, duration, result } from "./harness.mjs";

const peer = createRequire(new URL("peers/", import.meta.url));
const { AsyncSeriesBailHook } = peer("tapable");
const { createHooks: createHookable } = peer("hookable");

const limits = Array.from({ length: 10 }, (_, at) => 1000 + at);
const batch = 1000;
const execute = () => "done";

// Each contender makes a batch of calls through ten synchronous checks, and counts the calls that ran.

const hooks = createHooks();
for (const limit of limits) {
  hooks.guard("tool_start", { name: `limit-${limit}` }, (e) => (e.args.amount > limit ? deny("Too much") : undefined));
}
const hookplane = (amount) =>
  hooks.run({}, async (run) => {
    let ran = 0;
    for (let call = 0; call < batch; call++) {
      if ((await run.tool({ tool: "refund", args: { amount } }, execute)).status === "ok") ran++;
    }
    return ran;
  });

const bail = new AsyncSeriesBailHook(["event"]);
for (const limit of limits) bail.tap(`limit-${limit}`, (e) => (e.args.amount > limit ? "Too much" : undefined));
async function tapable(amount) {
  let ran = 0;
  for (let call = 0; call < batch; call++) {
    if (!(await bail.promise({ tool: "refund", args: { amount } })) && execute()) ran++;
  }
  return ran;
}

const emitter = createHookable();
for (const limit of limits) {
  emitter.hook("tool", (e) => {
    if (e.args.amount > limit) e.denied = true;
  });
}
async function hookable(amount) {
  let ran = 0;
  for (let call = 0; call < batch; call++) {
    const event = { tool: "refund", args: { amount }, denied: false };
    await emitter.callHook("tool", event);
    if (!event.denied && execute()) ran++;
  }
  return ran;
}

// The least that a call with Hookplane's guarantees could cost: a frozen event with its time, an async context
// for the guards and another for the tool, and a history. It has no spans, handler contexts or counts.
const context = new AsyncLocalStorage();
const checks = limits.map((limit) => (e) => e.args.amount > limit);
const objects = (event) => checks.some((check) => check(event));
async function leastCall(history, { tool, args }) {
  const event = Object.freeze({ tool, time: Date.now(), args: Object.freeze(Object.assign({}, args)) });
  if (context.run(checks, objects, event)) return false;
  return history.push({ tool, args: event.args, result: context.run(event, execute, args) }) > 0;
}
async function least(amount) {
  const history = [];
  for (let call = 0; call < batch; call++) await leastCall(history, { tool: "refund", args: { amount } });
  return history.length;
}

const work = {};
for (const [name, calls] of Object.entries({ hookplane, tapable, hookable, least })) {
  assert.equal(await calls(1001), 0);
  work[name] = async () => assert.equal(await calls(1000), batch);
}
const ms = await compare(work, { rounds: 200 });
for (const [name, beside, atMost] of [
  ["tapable", "tapable's `AsyncSeriesBailHook`, 10 taps", 3],
  ["hookable", "hookable's `callHook`, 10 hooks"],
  ["least", "a sketch with only its guarantees"],
]) {
  const detail = `${duration(ms.hookplane / batch)} against ${duration(ms[name] / batch)}`;
  result({ work: "one `run.tool` through 10 guards", beside, value: ms.hookplane / ms[name], atMost, detail });
}

const observed = createHooks();
observed.observe("tool_end", { name: "slow" }, () => sleep(50));
const fiveCalls = (those) => () =>
  those.run({}, async (run) => {
    for (let call = 0; call < 5; call++) await run.tool({ tool: "refund" }, () => new Promise(setImmediate));
  });
const runs = await compare({ observed: fiveCalls(observed), bare: fiveCalls(createHooks()) }, { rounds: 20 });
result({
  work: "5 tool calls with an observer that takes 50 ms",
  beside: "no observer",
  value: runs.observed - runs.bare,
  unit: "ms more",
  atMost: 5,
});
await observed.close();
