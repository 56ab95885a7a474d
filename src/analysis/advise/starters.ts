import type { Finding } from "./finding.js";

/** A name from a trace as a literal, which is valid in TypeScript and in YAML and stays on its line. */
export function literal(value: unknown): string {
  const spell = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029]/g, spell);
}

export function hookName(...words: string[]): string {
  return literal(
    words
      .join("-")
      .replace(/[^\w-]+/g, "-")
      .slice(0, 80),
  );
}

/** An entry for a policy's `hooks` list. */
export function yamlHook(first: string, ...rest: string[]): Finding["hook"] {
  return { language: "yaml", source: [`- ${first}`, ...rest].join("\n  ") };
}

/** A transform that starts in shadow, so that it changes nothing until it has been checked. */
export function codeHook(event: string, name: string, agent: string, body: string[]): Finding["hook"] {
  const head = `hooks.transform("${event}", { name: ${name}, agent: ${literal(agent)}, shadow: true }, async (e) => {`;
  return { language: "typescript", source: `${[head, ...body].join("\n  ")}\n});` };
}
