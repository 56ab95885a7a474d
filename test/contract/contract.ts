import { createHooks, deny } from "hookplane";
import { describe, expect, test } from "vitest";
import type { Driver } from "../../src/coverage/driver.js";
import { exceptionFor, modesOf, scenarios } from "../../src/coverage/scenarios/index.js";
import { Trial } from "../../src/coverage/trial.js";

/** Runs every scenario on one framework, in each of its wire formats, streamed and not. */
export function contract(driver: Driver) {
  for (const api of driver.apis) {
    for (const stream of modesOf(driver)) {
      describe(`${driver.name}, ${api}, ${stream ? "streamed" : "unstreamed"}`, () => {
        for (const scenario of scenarios.filter((each) => modesOf(driver, each).includes(stream))) {
          const exception = exceptionFor(driver, scenario, stream);
          test(scenario.name, ({ skip }) =>
            exception ? skip(exception) : scenario.run(new Trial(driver, api, stream)),
          );
        }
      });
    }
  }

  test(`${driver.name} declares exceptions only for scenarios that exist`, () => {
    const names = scenarios.flatMap(({ name }) => [name, `${name} (streamed)`]);
    expect(Object.keys(driver.exceptions ?? {}).filter((key) => !names.includes(key))).toEqual([]);
  });

  test.skipIf(!driver.instant)(`${driver.name} has a benchmark agent whose tool calls are guarded`, async () => {
    const hooks = createHooks();
    let ran = 0;
    hooks.guard("tool_start", { name: "two" }, (_, ctx) => (ctx.run.count() >= 2 ? deny("Two is enough.") : undefined));
    for (const given of [undefined, hooks]) {
      const run = await driver.instant!({ toolCalls: 5, onTool: () => ran++, hooks: given });
      await run();
      await run();
    }
    expect(ran).toBe(2 * 5 + 2 * 2);
  });
}
