import { isRecord } from "../../shared/values.js";

const mediaTypes = /^(input_)?(image|audio|video|file|document|media)([-_](url|data))?$/;

/** Bytes, or a content block that holds them. Its strings are not prose, and changing one corrupts it. */
export function isMedia(value: unknown): boolean {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return true;
  if (!isRecord(value) || typeof value.type !== "string" || !mediaTypes.test(value.type)) return false;
  return ["data", "source", "image", "image_url", "file_data"].some((key) => key in value);
}

/** Changes every string outside media, keys too. What did not change is the same object, so `===` tells. */
export function mapStrings(value: unknown, change: (text: string, key?: string) => string): unknown {
  const open = new Set<object>();
  const visit = (item: unknown, key?: string): unknown => {
    if (typeof item === "string") return change(item, key);
    if (typeof item !== "object" || item === null || isMedia(item)) return item;
    if (open.has(item)) return cycle;
    open.add(item);
    const plain = asData(item);
    const mapped = typeof plain === "object" && plain !== null ? visitMembers(plain) : visit(plain, key);
    open.delete(item);
    return mapped === plain ? item : mapped;
  };
  const visitMembers = (item: object): unknown => {
    let changed = false;
    const entries = Object.entries(item).map(([key, member]) => {
      const [name, mapped] = Array.isArray(item) ? [key, visit(member)] : [change(key), visit(member, key)];
      changed ||= name !== key || (mapped !== cycle && !Object.is(mapped, member));
      // A copy that kept its link to the original would keep the old strings with it.
      return [name, mapped === cycle ? "[Circular]" : mapped] as const;
    });
    if (!changed) return item;
    return Array.isArray(item) ? entries.map(([, member]) => member) : Object.fromEntries(entries);
  };
  return visit(value);
}

const cycle = Symbol("cycle");

function asData(item: object): unknown {
  if (item instanceof Map || item instanceof Set) return [...item];
  if (item instanceof Error) return { ...item, name: item.name, message: item.message };
  return "toJSON" in item && typeof item.toJSON === "function" ? item.toJSON() : item;
}
