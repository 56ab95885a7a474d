import type { Hook } from "../dispatch/registry.js";
import type { Expectation } from "../store.js";
import type { Postings } from "./postings.js";
import { keyPart } from "./scopes.js";
import type { Cell, Sheet } from "./sheet.js";

interface Write {
  hook: Hook;
  cell: Cell;
  text: string | null;
}

/** What one round of hooks read and wants to write. Nothing is written until the decision is final. */
export class Transaction {
  #reads = new Map<Cell, string | null>();
  /** The cells that a hook outside shadow has read. */
  #live = new Set<Cell>();
  #writes: Write[] = [];
  /** The first hook that used state and fails closed. Without one, an outage stops nothing. */
  needy: Hook | undefined;

  constructor(readonly session: Sheet) {}

  get empty(): boolean {
    return this.#reads.size === 0 && this.#writes.length === 0;
  }

  /** Whether all that was read is still so in this process. */
  get current(): boolean {
    for (const [cell, text] of this.#reads) if (cell.text !== text) return false;
    return true;
  }

  get sheets(): Sheet[] {
    return [...new Set([...this.#reads.keys()].map((cell) => cell.sheet))];
  }

  /** Where rivals meet: at a tag's totals if those were read, else at the session. */
  get contended(): Sheet {
    return this.sheets.find((sheet) => sheet.scope.startsWith("shared/")) ?? this.session;
  }

  get expectations(): Expectation[] {
    return [...this.#reads].map(([cell, value]) => ({ scope: cell.sheet.scope, key: cell.key, value }));
  }

  depend(hook: Hook, cell: Cell): void {
    if (!this.#reads.has(cell)) this.#reads.set(cell, cell.text);
    if (!hook.shadow) this.#live.add(cell);
    this.#need(hook);
  }

  /** A shadow hook reads the live state until it writes its own copy. */
  get(hook: Hook, key: string): string | null {
    const own = this.#read(hook, stateCell(this.session, key, hook));
    return own === null && hook.shadow ? this.#read(hook, stateCell(this.session, key)) : own;
  }

  set(hook: Hook, key: string, text: string | null): void {
    // Removing a shadow hook's copy would uncover the live value, so it is marked empty.
    this.#writes.push({ hook, cell: stateCell(this.session, key, hook), text: text ?? (hook.shadow ? "" : null) });
    this.#need(hook);
  }

  /** Stops checking what only shadow hooks read, which must never hold an action up for long. */
  forgetShadowReads(): void {
    this.#reads = new Map([...this.#reads].filter(([cell]) => this.#live.has(cell)));
  }

  /** A hook that failed decided nothing, so nothing that it wrote counts. */
  discard(hook: Hook): void {
    this.#writes = this.#writes.filter((write) => write.hook !== hook);
  }

  post(to: Postings, counts: (hook: Hook) => boolean): void {
    for (const { hook, cell, text } of this.#writes) if (counts(hook)) to.set(cell, text);
  }

  copy(): Transaction {
    const copy = new Transaction(this.session);
    copy.#reads = new Map(this.#reads);
    copy.#live = new Set(this.#live);
    copy.#writes = [...this.#writes];
    copy.needy = this.needy;
    return copy;
  }

  #read(hook: Hook, cell: Cell): string | null {
    // A shadow twin of a live guard must not count on top of what the live one has just counted.
    const visible = (write: Write) => write.hook === hook || !hook.shadow || write.hook.kind === "transform";
    const write = this.#writes.findLast((one) => one.cell === cell && visible(one));
    if (write) return write.text;
    this.depend(hook, cell);
    return cell.text;
  }

  #need(hook: Hook): void {
    if (!hook.shadow && hook.onError === "closed") this.needy ??= hook;
  }
}

export function stateCell(session: Sheet, key: string, hook?: Hook): Cell {
  return session.cell(hook?.shadow ? `shadow/${keyPart(JSON.stringify([hook.name, key]))}` : `state/${keyPart(key)}`);
}
