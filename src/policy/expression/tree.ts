import type { Json } from "../../core/events.js";

export type Loop = "all" | "exists" | "exists_one" | "filter" | "map";

/** A checked condition or template as plain JSON, so that it can be cached and run without a parser. */
export type Expression =
  | { op: "value"; value: Json }
  | { op: "field"; name: string; optional: boolean }
  | { op: "state"; key: Expression; optional: boolean }
  | { op: "select"; from: Expression; key: Expression; optional: boolean }
  /** A member of `run` or `session`: a figure, or with `args` a method. */
  | { op: "history"; of: "run" | "session"; name: string; args?: Expression[] }
  | { op: "local"; slot: number }
  | { op: "call"; name: string; args: Expression[] }
  | { op: "&&" | "||" | "orValue"; left: Expression; right: Expression }
  | { op: "if"; test: Expression; yes: Expression; no: Expression }
  | { op: "loop"; kind: Loop; over: Expression; slot: number; body: Expression }
  | { op: "list"; items: Expression[] }
  | { op: "map"; entries: { key: Expression; value: Expression }[] }
  /** With `lenient`, a part that cannot be worked out reads `?`. */
  | { op: "text"; parts: Expression[]; lenient: boolean };

export function constant(value: Json): Expression {
  return { op: "value", value };
}
