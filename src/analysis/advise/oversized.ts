import type { Usage } from "../../core/events.js";
import type { EventRecord } from "../../core/record.js";
import { formatCount } from "../../core/text.js";
import { asText, entry, type ModelCall, toolResults } from "./calls.js";
import { type Detector, type Finding, Stake } from "./finding.js";
import { hookName, literal, yamlHook } from "./starters.js";

const largeFrom = 4000;
const leastResends = 2;

type Reply = EventRecord<"llm_end">;
export type Pricer = (call: Reply, usage: Usage) => number | undefined;

interface Large {
  tool: string;
  chars: number;
  /** By how much the input grew when it arrived, if the record has usage. */
  tokens?: number;
  first: Pick<Reply, "sessionId" | "runId" | "spanId">;
  resends: { costUsd?: number; usage?: Usage }[];
}

/** Large tool results that every later request of the conversation sends again. */
export class OversizedResults implements Detector {
  readonly #results = new Map<string, Large>();
  readonly #previous = new Map<string, { length: number; tokens: number }>();

  constructor(private readonly price: Pricer) {}

  model({ request, reply }: ModelCall): void {
    const { sessionId, runId, spanId, agent, usage } = reply;
    const thread = JSON.stringify([sessionId, agent]);
    for (const { at, id, tool, response } of toolResults(request.messages)) {
      const chars = asText(response).length;
      if (chars < largeFrom) continue;
      const key = JSON.stringify([thread, at, id, chars]);
      const known = this.#results.get(key);
      if (known) known.resends.push(this.#share(reply, known.tokens));
      else {
        const tokens = this.#growth(thread, { request, reply }, chars);
        this.#results.set(key, { tool, chars, tokens, first: { sessionId, runId, spanId }, resends: [] });
      }
    }
    if (usage?.inputTokens === undefined) return;
    const said = (usage.outputTokens ?? 0) - (usage.reasoningTokens ?? 0);
    this.#previous.set(thread, { length: request.messages.length + 1, tokens: usage.inputTokens + said });
  }

  /** The result's part, by length, of what the input has gained since the call before. */
  #growth(thread: string, { request, reply }: Pick<ModelCall, "request" | "reply">, chars: number): number | undefined {
    const before = this.#previous.get(thread);
    const gained = (reply.usage?.inputTokens ?? 0) - (before?.tokens ?? 0);
    if (!before || gained <= 0) return undefined;
    const parts = request.messages.slice(before.length).flatMap((message) => message.parts);
    const added = parts.reduce(
      (sum, part) => sum + asText(part.type === "tool_call_response" ? part.response : part).length,
      0,
    );
    return added < chars ? undefined : Math.round((gained * chars) / added);
  }

  /** What the call would have cost less without these tokens. A resent result is read from the cache first. */
  #share(reply: Reply, tokens: number | undefined): Large["resends"][number] {
    const { usage } = reply;
    if (tokens === undefined || usage?.inputTokens === undefined) return {};
    const cacheReadTokens = Math.max(0, (usage.cacheReadTokens ?? 0) - tokens);
    const inputTokens = Math.max(usage.inputTokens - tokens, cacheReadTokens + (usage.cacheWriteTokens ?? 0));
    const [whole, less] = [this.price(reply, usage), this.price(reply, { ...usage, inputTokens, cacheReadTokens })];
    return {
      usage: { inputTokens: tokens },
      costUsd: whole === undefined || less === undefined ? undefined : whole - less,
    };
  }

  *findings(): Iterable<Finding> {
    const byTool = new Map<string, { stake: Stake; resends: number; chars: number }>();
    const often = [...this.#results.values()].filter(({ resends }) => resends.length >= leastResends);
    for (const { tool, chars, first, resends } of often.sort(
      (a, b) => b.chars * b.resends.length - a.chars * a.resends.length,
    )) {
      const total = entry(byTool, tool, () => ({ stake: new Stake(), resends: 0, chars: 0 }));
      total.stake.add(first, () => `${formatCount(chars)} characters, sent again ${resends.length} times`);
      for (const resend of resends) total.stake.pay(resend);
      total.resends += resends.length;
      total.chars += chars * resends.length;
    }
    for (const [tool, { stake, resends, chars }] of byTool) {
      const again = `sent to the model again ${formatCount(resends)} times: ${formatCount(chars)} characters`;
      yield {
        kind: "oversized",
        summary: `${stake.counted} to ${tool} gave ${formatCount(largeFrom)} characters or more, which were ${again}.`,
        tool,
        ...stake.figures,
        hook: yamlHook(
          "use: truncate",
          `name: ${hookName("truncate", tool)}`,
          `tool: ${literal(tool)}`,
          `with: { maxChars: ${largeFrom} }`,
        ),
      };
    }
  }
}
