import * as v from "valibot";
import type { HookOptions } from "../../core/api.js";
import { HookplaneError } from "../../core/errors.js";
import type { EventType } from "../../core/events.js";

export const text = v.pipe(v.string("must be text"), v.nonEmpty("must not be empty"));
export const texts = v.pipe(v.array(text, "must be a list of text, such as [a, b]"), v.readonly());
export const flag = v.boolean("must be true or false");
export const matcher = v.union([text, texts], "must be a name, a glob or a list of them");

/** A list, or its only item, as matchers are given. */
export function oneOrMore<Item extends v.GenericSchema<string>>(item: Item, message: string) {
  return v.pipe(
    v.union([item, v.pipe(v.array(item), v.readonly())], message),
    v.transform((given) => [given].flat() as readonly v.InferOutput<Item>[]),
  );
}

export const textOrTexts = oneOrMore(text, "must be text or a list of text, such as [a, b]");

export function atLeast(least: number) {
  const message = `must be a number, ${least} or more`;
  return v.pipe(v.number(message), v.finite(message), v.minValue(least, message));
}

export function wholeNumber(least: number) {
  const message = `must be a whole number, ${least} or more`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message));
}

export function oneOf<const Choices extends readonly string[]>(...choices: Choices) {
  return v.picklist(choices, `must be one of ${choices.join(", ")}`);
}

export function callback<Fn>() {
  return v.custom<Fn>((value) => typeof value === "function", "must be a function, so set it in code");
}

/** What every built-in takes. */
export const common = {
  name: v.optional(text),
  shadow: v.optional(flag),
  order: v.optional(v.number("must be a number")),
  timeoutMs: v.optional(wholeNumber(1)),
  onError: v.optional(oneOf("open", "closed")),
  tool: v.optional(matcher),
  agent: v.optional(matcher),
  model: v.optional(matcher),
};

/** What the built-ins that can send the agent back take. */
export const stopGate = {
  maxBlocks: v.optional(wholeNumber(0)),
  onExhausted: v.optional(oneOf("fail", "ask", "finish")),
};

export const refusal = v.optional(oneOf("deny", "ask"), "deny");

export type OptionsSchema = v.StrictObjectSchema<v.ObjectEntries, undefined>;

export function optionError(builtin: string, message: string): HookplaneError {
  return new HookplaneError("invalid_option", `${builtin}: ${message}`);
}

/** Gives the options with their defaults, and the built-in's own name unless they have one. */
export function checkOptions<Schema extends OptionsSchema>(
  builtin: string,
  schema: Schema,
  given: unknown = {},
): v.InferOutput<Schema> & { name: string } {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw optionError(builtin, "the options must be an object.");
  }
  // A plugin is called with the hooks, which is what arrives here if the factory itself is passed to `use`.
  if ("guard" in given && "observe" in given) throw optionError(builtin, "call it to get the plugin: add ().");
  const known = Object.keys(schema.entries);
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw optionError(builtin, `there is no option "${stray}". Use ${known.join(", ")}.`);
  const parsed = v.safeParse(schema, given, { abortEarly: true });
  if (parsed.success) return { ...parsed.output, name: (parsed.output.name as string | undefined) ?? builtin };
  const [issue] = parsed.issues;
  const fault = issue.type === "strict_object" ? "is required" : `${issue.message}, not ${issue.received}`;
  throw optionError(builtin, `"${v.getDotPath(issue)}" ${fault}.`);
}

/** An option that is taken and does nothing leaves its user believing in a limit that is not there. */
export function refuseIdle<Given extends object>(
  builtin: string,
  given: Given,
  key: keyof Given & string,
  why: string,
) {
  if (given[key] !== undefined) throw optionError(builtin, `"${key}" would do nothing: ${why}. Remove it.`);
}

const hookKeys = Object.keys(common) as (keyof HookOptions)[];

/** The options for a built-in's main hook. A matcher that its event lacks is left for the core to refuse. */
export function mainHook(options: HookOptions): HookOptions {
  const given = hookKeys.filter((key) => options[key] !== undefined);
  return { ...Object.fromEntries(given.map((key) => [key, options[key]])), name: options.name };
}

/** The options for one of a built-in's several hooks, with the matchers that its event has. */
export function hookOn(event: EventType, options: HookOptions, part?: string): HookOptions {
  return mainHook({
    ...options,
    name: part === undefined ? options.name : `${options.name}:${part}`,
    tool: event.startsWith("tool_") ? options.tool : undefined,
    model: event.startsWith("llm_") ? options.model : undefined,
  });
}

/** Whether a built-in that suits both kinds of call was pointed at tool calls or at model calls. */
export function callEvent(builtin: string, options: HookOptions): "tool_start" | "llm_start" {
  if (options.model === undefined) return "tool_start";
  if (options.tool === undefined) return "llm_start";
  throw optionError(builtin, 'give "tool" or "model", not both. For both, use it twice, each with a "name".');
}
