import { useEffect, useMemo, useState } from "preact/hooks";
import { type ApiError, get } from "./api.js";

export interface Resource<T> {
  data?: T;
  error?: ApiError;
  reload(): void;
}

/** Gives what to show next, from what is shown now. With `more`, it is called again at once. */
export type Loader<T> = (before: T | undefined) => Promise<{ data: T; more?: boolean }>;

/** Loads anew when `key` changes, and again when `version` does. Loads never overlap, so none overtakes another. */
export function useLoaded<T>(key: string, loader: Loader<T>, version = 0): Resource<T> {
  const [, redraw] = useState(0);
  // The key stands for all that the loader uses.
  const slot = useMemo(() => new Slot(loader, () => redraw((count) => count + 1)), [key]);
  useEffect(() => () => slot.drop(), [slot]);
  // A new version is the reason to load.
  useEffect(() => void slot.reload(), [slot, version]);
  return slot;
}

export function useApi<T>(path: string, version?: number): Resource<T> {
  return useLoaded(path, async () => ({ data: await get<T>(path) }), version);
}

class Slot<T> implements Resource<T> {
  data?: T;
  error?: ApiError;
  #loading = false;
  #wanted = false;
  #dropped = false;

  constructor(
    private readonly loader: Loader<T>,
    private readonly changed: () => void,
  ) {}

  readonly reload = async (): Promise<void> => {
    this.#wanted = true;
    if (this.#loading) return;
    this.#loading = true;
    while (this.#wanted && !this.#dropped) {
      this.#wanted = false;
      try {
        const { data, more = false } = await this.loader(this.data);
        this.data = data;
        this.error = undefined;
        this.#wanted ||= more;
      } catch (error) {
        this.error = error as ApiError;
      }
      this.changed();
    }
    this.#loading = false;
  };

  drop(): void {
    this.#dropped = true;
  }
}
