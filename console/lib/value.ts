import { useLayoutEffect, useState } from "preact/hooks";

/** State that lives outside any one component. */
export class Value<T> {
  readonly #listeners = new Set<(value: T) => void>();

  constructor(public current: T) {}

  set(value: T): void {
    this.current = value;
    for (const listener of this.#listeners) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useValue<T>(value: Value<T>): T {
  const [, show] = useState(value.current);
  useLayoutEffect(() => value.listen(show), [value]);
  return value.current;
}

/** A value that the browser keeps, and that all of the console's tabs share. */
export function storedValue(key: string): Value<string> {
  const value = new Value(localStorage.getItem(key) ?? "");
  value.listen((text) => (text ? localStorage.setItem(key, text) : localStorage.removeItem(key)));
  addEventListener("storage", () => value.set(localStorage.getItem(key) ?? ""));
  return value;
}
