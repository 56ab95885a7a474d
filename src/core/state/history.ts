import type { History, Matcher, PastCall, Totals } from "../api.js";
import { compileMatcher, isName } from "../glob.js";
import { maxPastCalls } from "../limits.js";
import type { Ledger } from "./ledger.js";
import { callKey, fromKeyPart } from "./scopes.js";
import type { Cell, Sheet, ToolRows } from "./sheet.js";

/** Notes that a decision rests on this cell, so that the commit can check it. */
export type Depend = (cell: Cell) => void;
type Aliases = ReadonlyMap<string, readonly string[]>;

/** A sheet as hooks read it. The methods are bound, since handlers take them apart. */
export class SheetTotals implements Totals {
  // Truly private, so that a hook which prints its context shows neither the audit key nor other sessions.
  readonly #aliases: Aliases;
  readonly #sheet: Sheet;
  readonly #depend: Depend;
  readonly #dependOnCost: Depend;

  /**
   * `dependOnCost` is apart because a tag's cost changes with every reply anywhere in a fleet:
   * it is read fresh, and checking it again would only cause conflicts.
   */
  constructor(aliases: Aliases, sheet: Sheet, depend: Depend, dependOnCost: Depend = depend) {
    this.#aliases = aliases;
    this.#sheet = sheet;
    this.#depend = depend;
    this.#dependOnCost = dependOnCost;
  }

  get costUsd(): number {
    return this.#afterReplies().models.usd.number;
  }

  get tokens(): number {
    return this.#afterReplies().models.tokens.number;
  }

  get modelCalls(): number {
    const cell = this.#sheet.models.calls;
    this.#depend(cell);
    return cell.number;
  }

  get unpricedCalls(): number {
    return this.#unpriced().reduce((sum, cell) => sum + cell.number, 0);
  }

  get unpricedModels(): readonly string[] {
    return this.#unpriced().map((cell) => fromKeyPart(cell.key.slice("unpriced/".length)));
  }

  get unmeteredCalls(): number {
    return this.#afterReplies().cell("unmetered").number;
  }

  readonly count = (tool?: Matcher): number =>
    this.matching(tool, "count").reduce((sum, rows) => sum + rows.count.number, 0);

  readonly succeeded = (tool?: Matcher): boolean => this.matching(tool, "ok").some((rows) => rows.ok.number > 0);

  toJSON(): object {
    const { costUsd, tokens, modelCalls, unpricedCalls, unpricedModels, unmeteredCalls } = this;
    return { costUsd, tokens, modelCalls, unpricedCalls, unpricedModels, unmeteredCalls };
  }

  protected matching(tool: Matcher | undefined, counter: "count" | "ok"): ToolRows[] {
    const found = isName(tool) && this.#aliases.size === 0 ? [this.#sheet.tool(tool)] : this.#fitting(tool ?? "*");
    for (const rows of found) this.#depend(rows[counter]);
    return found;
  }

  #fitting(matcher: Matcher): ToolRows[] {
    // The first call of a tool that is not known yet could match too.
    this.#depend(this.#sheet.firstCalls);
    const matches = compileMatcher(matcher);
    const fits = (name: string) => matches(name) || this.#aliases.get(name)?.some(matches);
    return [...this.#sheet.tools].filter(([name]) => fits(name)).map(([, rows]) => rows);
  }

  #afterReplies(): Sheet {
    this.#dependOnCost(this.#sheet.models.replies);
    return this.#sheet;
  }

  #unpriced(): Cell[] {
    return [...this.#afterReplies().cells.values()].filter(
      (cell) => cell.key.startsWith("unpriced/") && cell.number > 0,
    );
  }
}

export class SheetHistory extends SheetTotals implements History {
  readonly calls: (tool?: Matcher) => readonly PastCall[];

  constructor(aliases: Aliases, ledger: Ledger, sheet: Sheet, depend: Depend) {
    super(aliases, sheet, depend);
    this.calls = (tool) => {
      const session = sheet === ledger.session ? this : new SheetHistory(aliases, ledger, ledger.session, depend);
      session.matching(tool, "ok");
      const tools = session.matching(tool, "count");
      let rows = tools.flatMap(({ calls }) => calls);
      if (session !== this) rows = rows.filter((row) => ledger.owns(row));
      if (tools.length > 1) rows.sort((a, b) => a.n - b.n);
      rows = rows.slice(-maxPastCalls);
      for (const row of rows) {
        // No count changes when a call fails or is cut short, which another process may have seen happen.
        const stored = row.status === "running" && ledger.session.cells.get(callKey(row.id));
        if (stored) depend(stored);
      }
      return rows.map((row) => ledger.show(row));
    };
  }
}
