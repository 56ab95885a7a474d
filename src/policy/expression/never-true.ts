import type { EventType, Status } from "../../core/events.js";
import { compileMatcher } from "../../core/glob.js";
import type { Matchers } from "../compiled.js";
import { functions } from "./functions.js";
import type { Expression } from "./tree.js";

interface Bound {
  sign: string;
  value: string | number | boolean;
}

const signs = ["==", "!=", "<", "<=", ">", ">="];

/** Whether a condition plainly cannot hold: it is false, or contradicts itself or the rule's matchers. */
export function neverTrue(condition: Expression, matchers: Matchers): boolean {
  if (condition.op === "value") return condition.value === false;
  if (condition.op === "||") return neverTrue(condition.left, matchers) && neverTrue(condition.right, matchers);
  if (condition.op !== "&&") return missesMatcher(condition, matchers);
  const parts = conjuncts(condition);
  return parts.some((part) => neverTrue(part, matchers)) || [...boundsBySubject(parts)].some(contradict);
}

/** The ends that reach observers alone. `withheld` is what comes of the rules, so they never see it. */
const unjudged: Partial<Record<EventType, readonly Status[]>> = {
  tool_end: ["denied", "pending", "withheld", "blocked"],
  llm_end: ["denied", "pending", "withheld", "blocked", "aborted", "paused", "unknown"],
};

/**
 * Why a condition cannot hold, if it needs a field to have a value that it never has. `event` is left
 * out for a built-in, which may be an observer.
 */
export function neverSeen(node: Expression, event: EventType | undefined): string | undefined {
  if (node.op === "&&") return neverSeen(node.left, event) ?? neverSeen(node.right, event);
  if (node.op === "||") return neverSeen(node.right, event) && neverSeen(node.left, event);
  if (node.op !== "call" || (node.name !== "==" && node.name !== "in")) return undefined;
  const [subject, other] = node.args;
  if (subject?.op !== "field" || !other) return undefined;
  const wanted = node.name === "in" && other.op === "list" ? other.items : [other];
  const reasons = wanted.map((each) => (each.op === "value" ? unseen(subject.name, each.value, event) : undefined));
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

function unseen(field: string, value: unknown, event: EventType | undefined): string | undefined {
  if (field === "status" && event && unjudged[event]?.includes(value as Status)) {
    return `only observers see ${event} with status "${value}". Observe it from a module, or act in the rule that refuses.`;
  }
  if (["tool", "agent", "model"].includes(field) && String(value).includes("*")) {
    return `a comparison takes no glob. Give "${value}" as the rule's "${field}", or use ${field}.startsWith().`;
  }
  return undefined;
}

function conjuncts(node: Expression): Expression[] {
  return node.op === "&&" ? [...conjuncts(node.left), ...conjuncts(node.right)] : [node];
}

function comparison(node: Expression): (Bound & { subject: Expression }) | undefined {
  if (node.op !== "call" || !signs.includes(node.name)) return undefined;
  const [subject, other] = node.args;
  if (!subject || other?.op !== "value" || typeof other.value === "object") return undefined;
  if (typeof other.value === "boolean" && node.name !== "==") return undefined;
  return { subject, sign: node.name, value: other.value };
}

function missesMatcher(node: Expression, matchers: Matchers): boolean {
  const found = comparison(node);
  if (found?.sign !== "==" || found.subject.op !== "field") return false;
  const matcher = matchers[found.subject.name as keyof Matchers];
  return matcher !== undefined && !compileMatcher(matcher)(String(found.value));
}

function boundsBySubject(parts: Expression[]): Iterable<Bound[]> {
  const groups = new Map<string, Bound[]>();
  for (const found of parts.flatMap((part) => comparison(part) ?? [])) {
    const key = `${typeof found.value} ${JSON.stringify(found.subject)}`;
    groups.set(key, [...(groups.get(key) ?? []), found]);
  }
  return groups.values();
}

function contradict(bounds: Bound[]): boolean {
  const fits = (candidate: unknown) => bounds.every(({ sign, value }) => functions[sign]?.run(candidate, value));
  const pinned = bounds.find(({ sign }) => sign === "==");
  if (pinned) return !fits(pinned.value);
  const edges = bounds.flatMap(({ value }) => (typeof value === "number" ? [value] : [])).sort((a, b) => a - b);
  const between = edges.map((edge, at) => (edge + (edges[at + 1] ?? Number.POSITIVE_INFINITY)) / 2);
  return edges.length > 0 && ![Number.NEGATIVE_INFINITY, ...edges, ...between].some(fits);
}
