import { isRecord } from "../../shared/values.js";

const mediaTypes = /^(input_)?(image|audio|video|file|document|media)([-_](url|data))?$/;

function isBytes(value: unknown): boolean {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

/** Bytes, base64 or a URL. Prose under the same key is a document's text. */
function isEncoded(value: unknown): boolean {
  if (typeof value !== "string") return isBytes(value) || value instanceof URL;
  return /^(data:|https?:\/\/)/.test(value) || !/[^A-Za-z0-9+/=\r\n]|=\w/.test(value);
}

/** The member of a content block that holds its image, sound or file. Changing that would corrupt it. */
function mediaKey(block: unknown): string | undefined {
  if (!isRecord(block) || typeof block.type !== "string" || !mediaTypes.test(block.type)) return undefined;
  return ["data", "source", "image", "image_url", "file_data"].find((key) => {
    const held = block[key];
    if (isBytes(held) || held instanceof URL) return true;
    // A `source` that is text says where a document came from.
    return isRecord(held) ? isEncoded(held.data ?? held.url) : key !== "source" && isEncoded(held);
  });
}

export function isMedia(value: unknown): boolean {
  return isBytes(value) || mediaKey(value) !== undefined;
}

/** Changes every string but those that encode media, keys too. What did not change is the same object, so `===` tells. */
export function mapStrings(value: unknown, change: (text: string, key?: string) => string): unknown {
  const open = new Set<object>();
  const visit = (item: unknown, key?: string): unknown => {
    if (typeof item === "string") return change(item, key);
    if (typeof item !== "object" || item === null || isBytes(item)) return item;
    if (open.has(item)) return cycle;
    open.add(item);
    const plain = asData(item);
    const mapped = typeof plain === "object" && plain !== null ? visitMembers(plain) : visit(plain, key);
    open.delete(item);
    return mapped === plain ? item : mapped;
  };
  const visitMembers = (item: object): unknown => {
    let changed = false;
    const media = mediaKey(item);
    const entries = Object.entries(item).map(([key, member]) => {
      if (key === media) return [key, member] as const;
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
