import { HookplaneError } from "../errors.js";
import { maxDepth } from "../limits.js";
import { toJson } from "../recording/json.js";

type Seen = Map<object, unknown>;

/** The instance that each copy of one was made from. A tool needs that: a copy lacks its private fields. */
const instances = new WeakMap<object, object>();

/** A frozen deep copy for hooks to read, so that nothing they do to it changes what runs. */
export function snapshot<T>(value: T): T {
  return isObject(value) ? (copy(value, true, 0) as T) : value;
}

/** A deep copy that its receiver may change. */
export function thaw<T>(value: T): T {
  return isObject(value) ? (copy(value, false, 0) as T) : value;
}

/** `thaw` hands on a class's instances as they are. If `thawed` has any, gives a function that tells whether one has changed. */
export function watchInstances(thawed: unknown): (() => boolean) | undefined {
  if (!holdsInstance(thawed, new Set())) return undefined;
  const before = JSON.stringify(toJson(thawed));
  return () => JSON.stringify(toJson(thawed)) !== before;
}

function holdsInstance(value: unknown, seen: Set<object>): boolean {
  if (!isObject(value) || seen.has(value) || ArrayBuffer.isView(value)) return false;
  seen.add(value);
  const collection = value instanceof Map || value instanceof Set;
  if (!collection && !isPlain(value)) return true;
  return (collection ? [...value] : Object.values(value)).some((inner) => holdsInstance(inner, seen));
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Array.isArray(value);
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/**
 * Keeps symbol keys by reference, which lets an adapter find its own object again. On Node 20,
 * freezing a spread copy is slow, but only a spread treats a key named `__proto__` as data.
 */
function shallowCopy(source: object): object {
  return Object.hasOwn(source, "__proto__") ? { ...source } : Object.assign({}, source);
}

function copy(source: object, frozen: boolean, depth: number, known?: Seen): unknown {
  const earlier = known?.get(source);
  if (earlier) return earlier;
  if (depth >= maxDepth) throw new HookplaneError("limit", `The payload is nested over ${maxDepth} levels deep.`);
  const plain = isPlain(source);
  if (!plain) {
    const builtIn = copyBuiltIn(source, frozen, depth, known);
    if (builtIn) return builtIn;
    if (!frozen || instances.has(source)) return frozen ? source : (instances.get(source) ?? source);
    // Its value is likely in private fields, which a copy could not show.
    if ("toJSON" in source || source instanceof Error || Object.keys(source).length === 0) return source;
  }
  const target = (Array.isArray(source) ? source.slice() : shallowCopy(source)) as Record<string, unknown>;
  // Most arguments are flat, and need no map of what has been seen.
  let seen = known?.set(source, target);
  for (const key in target) {
    const value = target[key];
    if (!isObject(value)) continue;
    seen ??= new Map().set(source, target);
    target[key] = copy(value, frozen, depth + 1, seen);
  }
  if (!plain) instances.set(Object.setPrototypeOf(target, Object.getPrototypeOf(source)), source);
  return frozen ? Object.freeze(target) : target;
}

function copyBuiltIn(source: object, frozen: boolean, depth: number, known: Seen = new Map()): object | undefined {
  const inner = (value: unknown) => (isObject(value) ? copy(value, frozen, depth + 1, known) : value);
  const done = (made: object) => (frozen ? lock(made) : made);
  if (source instanceof Date) return done(new Date(source.getTime()));
  if (source instanceof URL) return done(new URL(source));
  if (source instanceof URLSearchParams) return done(new URLSearchParams(source));
  if (Buffer.isBuffer(source)) return Buffer.from(source);
  if (source instanceof ArrayBuffer || ArrayBuffer.isView(source)) return structuredClone(source);
  if (source instanceof Set) {
    const set = new Set();
    known.set(source, set);
    for (const value of source) set.add(inner(value));
    return done(set);
  }
  if (source instanceof Map) {
    const map = new Map();
    known.set(source, map);
    for (const [key, value] of source) map.set(key, inner(value));
    return done(map);
  }
  return undefined;
}

/** Freezing does not reach a built-in's contents, so whatever would change them is made to throw. */
function lock(builtIn: object): object {
  if (builtIn instanceof URL) lock(builtIn.searchParams);
  for (const [name, { get, set }] of Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(builtIn)))) {
    if (set) Object.defineProperty(builtIn, name, { get, set: readOnly });
    else if (/^(?:set|add|append|delete|clear|sort)/.test(name))
      Object.defineProperty(builtIn, name, { value: readOnly });
  }
  return builtIn;
}

function readOnly(): never {
  throw new TypeError("An event is read-only. Make a copy, and return it with rewrite().");
}
