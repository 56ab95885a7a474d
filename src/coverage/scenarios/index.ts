import type { Driver } from "../driver.js";
import type { Scenario } from "../trial.js";
import { agents } from "./agents.js";
import { endings } from "./endings.js";
import { events } from "./events.js";
import { faults } from "./faults.js";
import { model } from "./model.js";
import { policy } from "./policy.js";
import { stopGate } from "./stop-gate.js";
import { tools } from "./tools.js";
import { transparency } from "./transparency.js";
import { wrapping } from "./wrapping.js";

/** What every adapter promises. */
export const scenarios: readonly Scenario[] = [
  ...events,
  ...tools,
  ...model,
  ...agents,
  ...stopGate,
  ...endings,
  ...transparency,
  ...wrapping,
  ...faults,
  ...policy,
];

/** The modes, streamed or not, in which a driver runs a scenario. */
export function modesOf(driver: Driver, scenario?: Scenario): boolean[] {
  return (driver.streams ?? [false, true]).filter((stream) => (scenario?.stream ?? stream) === stream);
}

/** Why the framework cannot keep this promise, if its driver says so. */
export function exceptionFor({ exceptions }: Driver, { name }: Scenario, stream: boolean): string | undefined {
  return exceptions?.[name] ?? (stream ? exceptions?.[`${name} (streamed)`] : undefined);
}
