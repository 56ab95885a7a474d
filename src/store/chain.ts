import { createHmac, hash } from "node:crypto";

/** The `prev` of a session's first record. */
export const origin = "0".repeat(64);

/** Where a session's chain ends. */
export interface ChainEnd {
  session_id: string;
  n: number;
  hash: string;
  /** Of the newest record; if none has a time, when they were stored. */
  time: number;
  pruned_at?: number;
}

interface Sealed {
  key_check: string | null;
  position: number;
  ends: string;
  seal: string;
}

const toNumber = (hex: string) => (/^[0-9a-f]{64}$/.test(hex) ? BigInt(`0x${hex}`) : 0n);
export const toHex = (sum: bigint) => BigInt.asUintN(256, sum).toString(16).padStart(64, "0");

/** The hashes of a store: SHA-256, or HMAC-SHA-256 under the audit key. */
export class Chain {
  readonly #key: string | undefined;

  constructor(key: string | undefined) {
    this.#key = key;
  }

  #digest(text: string): string {
    return this.#key === undefined ? hash("sha256", text) : createHmac("sha256", this.#key).update(text).digest("hex");
  }

  /** The prefixes hold a NUL and a name, so that no fingerprint made with the same key can serve as one of these. */
  link(n: number, prev: string, { body, refs }: { body: string; refs: string | null }): string {
    return this.#digest(`\0record\n${n}\n${prev}\n${refs ?? ""}\n${body}`);
  }

  /** What a chain's end adds to the store's sum. */
  weigh(end: ChainEnd): bigint {
    return toNumber(this.#digest(`\0end\n${end.session_id}\n${end.n}\n${end.hash}\n${end.time}\n${end.pruned_at}`));
  }

  #seal(position: number, ends: string): string {
    return this.#digest(`\0seal\n${position}\n${ends}`);
  }

  #keyCheck(): string | null {
    return this.#key === undefined ? null : this.#digest("\0key");
  }

  begin(): Omit<Sealed, "position"> {
    return { key_check: this.#keyCheck(), ends: origin, seal: this.#seal(0, origin) };
  }

  isSealed(header: Sealed): boolean {
    return header.seal === this.#seal(header.position, header.ends);
  }

  /** A broken seal stays broken: later writes must not vouch for an edit. */
  advance(header: Sealed, position: number, weight: bigint): Omit<Sealed, "key_check"> {
    const ends = toHex(toNumber(header.ends) + weight);
    return { position, ends, seal: this.isSealed(header) ? this.#seal(position, ends) : "broken" };
  }

  /** Why this key cannot check or extend the store's chains, if it cannot. */
  keyProblem({ key_check }: Sealed): string | undefined {
    if (key_check === this.#keyCheck()) return undefined;
    if (this.#key === undefined) return "The store's chains are keyed, and HOOKPLANE_AUDIT_KEY is not set. Set it.";
    if (key_check !== null) return "HOOKPLANE_AUDIT_KEY is not the key that the store's chains were made with.";
    return (
      "HOOKPLANE_AUDIT_KEY is set, but the store's chains have no key: they were begun without one, or rewritten. " +
      "Unset it for this store, or start a new store with it."
    );
  }
}
