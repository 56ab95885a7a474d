import { expect, it } from "vitest";
import { callTool, watched } from "../support/engine.js";

function knotted<T extends object>(value: T): T {
  return Object.assign(value, { self: value });
}

it("marks a cycle in a tool's schema, and gives the model the real one", async () => {
  const { hooks, of, failures } = watched();
  hooks.guard("llm_start", { name: "reads" }, (e) => void e.tools);
  const parameters = knotted({ type: "object" });
  let sent: unknown;
  await hooks.run({}, (run) =>
    run.llm({ model: "gpt-4o", tools: [{ name: "walk", parameters }] }, ({ tools }) => {
      sent = tools?.[0]?.parameters;
      return { text: "Done." };
    }),
  );
  expect(sent).toBe(parameters);
  expect((await of("llm_start"))[0].tools[0].parameters).toEqual({ type: "object", self: "[circular]" });
  expect(failures).toEqual([]);
});

it.each([
  ["an error", knotted(new Error("Tangled."))],
  ["a plain object", knotted({ message: "Tangled." })],
])("records %s with a cycle that a tool throws, and the run goes on", async (_, thrown) => {
  const { hooks, of, failures } = watched();
  hooks.guard("tool_end", { name: "reads" }, (e) => void [e.error, e.result]);
  const call = await callTool(hooks, "walk", {}, "s", () => Promise.reject(thrown));
  expect(call).toMatchObject({ status: "error", result: expect.stringContaining("Tangled.") });
  expect((await of("tool_end"))[0].error.message).toContain("Tangled.");
  expect([(await of("run_end"))[0].status, failures]).toEqual(["ok", []]);
});
