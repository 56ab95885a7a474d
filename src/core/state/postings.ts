import type { Change } from "../store.js";
import type { Cell, Sheet } from "./sheet.js";

/** Where an event's writes go: straight into the sheets, or into a commit for the store. */
export interface Postings {
  add(cell: Cell, amount: number): void;
  set(cell: Cell, text: string | null): void;
}

export const direct: Postings = {
  add(cell, amount) {
    cell.value = cell.number + amount;
  },
  set(cell, text) {
    cell.value = text;
  },
};

/** Writes that the sheets must not show until the store has them, or they are queued for it. */
export class Batch implements Postings {
  readonly changes: Change[] = [];
  readonly #sheets: (Sheet | undefined)[] = [];

  add({ sheet, key }: Cell, amount: number): void {
    this.push({ scope: sheet.scope, key, add: amount }, sheet);
  }

  set({ sheet, key }: Cell, text: string | null): void {
    this.push({ scope: sheet.scope, key, set: text }, sheet);
  }

  push(change: Change, sheet?: Sheet): void {
    this.changes.push(change);
    this.#sheets.push(sheet);
  }

  apply(): void {
    for (const [at, change] of this.changes.entries()) this.#sheets[at]?.apply(change);
  }
}
