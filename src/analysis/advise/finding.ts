import type { Usage } from "../../core/events.js";
import type { EventRecord } from "../../core/record.js";
import { formatCount } from "../../core/text.js";
import type { ModelCall, ToolEnd } from "./calls.js";

interface Evidence {
  sessionId: string;
  runId: string;
  spanId: string;
  detail: string;
}

export interface Finding {
  kind: "repeat" | "copy" | "field" | "lookup" | "oversized";
  summary: string;
  agent?: string;
  tool?: string;
  calls: number;
  /** Of the priced calls. What the record lacks is absent. */
  costUsd?: number;
  unpricedCalls: number;
  tokens?: number;
  durationMs?: number;
  evidence: Evidence[];
  hook: { language: "yaml" | "typescript"; source: string };
}

export interface Detector {
  model?(call: ModelCall): void;
  /** `askedBy` is the model call that asked for this tool call and for nothing else. */
  tool?(call: ToolEnd, askedBy?: EventRecord<"llm_end">): void;
  findings(): Iterable<Finding>;
}

interface Spent {
  costUsd?: number;
  usage?: Usage;
  durationMs?: number;
}

const evidenceKept = 3;

/** What the calls behind one finding cost. */
export class Stake {
  readonly figures: Omit<Finding, "kind" | "summary" | "hook"> = { calls: 0, unpricedCalls: 0, evidence: [] };

  get calls(): number {
    return this.figures.calls;
  }

  /** Such as `1,204 calls`. */
  get counted(): string {
    return `${formatCount(this.calls)} ${this.calls === 1 ? "call" : "calls"}`;
  }

  add({ sessionId, runId, spanId }: Omit<Evidence, "detail">, detail: () => string): this {
    const { evidence } = this.figures;
    if (evidence.length < evidenceKept) evidence.push({ sessionId, runId, spanId, detail: detail() });
    this.figures.calls++;
    return this;
  }

  /** Charges a model call, or a part of one. */
  pay({ costUsd, usage, durationMs }: Spent): this {
    if (costUsd === undefined) this.figures.unpricedCalls++;
    this.#sum("costUsd", costUsd);
    this.#sum("tokens", usage && (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0));
    return this.wait(durationMs);
  }

  wait(durationMs: number | undefined): this {
    this.#sum("durationMs", durationMs);
    return this;
  }

  #sum(figure: "costUsd" | "tokens" | "durationMs", value: number | undefined): void {
    if (value !== undefined) this.figures[figure] = (this.figures[figure] ?? 0) + value;
  }
}
