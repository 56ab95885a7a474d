import type { AgentSpan, LlmSpan } from "../../core/span-api.js";
import { asText } from "../shared/as-text.js";
import { hiddenTools } from "../shared/hidden-tools.js";
import type { Call } from "./call.js";
import { applyChanges, describeRequest } from "./prompt.js";
import { answered, finishReasonOf, readReply, rewritten, toCall } from "./reply.js";
import { type Generated, isClientCall, type Model, type ModelParams, textOf } from "./sdk.js";

/** One step's model, with what guards it. */
export interface Stage {
  call: Call;
  agent: AgentSpan;
  model: Model;
}

/** One request to a model and its reply, streamed or not. */
export class Exchange {
  private constructor(
    private readonly stage: Stage,
    /** Absent where a hook answered for the whole agent. */
    readonly span: LlmSpan | undefined,
    readonly params: ModelParams,
    /** A hook's answer: do not call the model. */
    readonly answer?: Generated,
  ) {}

  static async start(stage: Stage, given: ModelParams): Promise<Exchange> {
    const { call, agent, model } = stage;
    if (call.answer) {
      const text = asText(call.answer.output);
      call.answer = undefined;
      return new Exchange(stage, undefined, given, answered(model, { text, toolCalls: [] }));
    }
    const params = { ...given, prompt: call.asides.into(given.prompt) };
    const provider = model.provider.split(".")[0];
    const span = await agent.startLlm({ provider, model: model.modelId, ...describeRequest(params) });
    call.hidden = span.changes?.tools && hiddenTools(params.tools ?? [], span.changes.tools);
    return new Exchange(stage, span, applyChanges(params, span.changes), span.answer && answered(model, span.answer));
  }

  /** Gives the reply to use, which is the same object unless a hook changed it. */
  async end(result: Generated): Promise<Generated> {
    const { call, agent } = this.stage;
    call.failed = undefined;
    const reply = await this.span?.end((this.answer && this.span.answer) ?? readReply(result));
    for (const piece of result.content) {
      if (piece.type !== "tool-call" || !piece.providerExecuted) continue;
      const outcome = result.content.find((it) => it.type === "tool-result" && it.toolCallId === piece.toolCallId);
      agent.hostedTool({ ...toCall(piece), result: outcome?.result });
    }
    return reply?.changed ? rewritten(result, reply) : result;
  }

  async fail(error: unknown, partial?: Generated): Promise<void> {
    await this.span?.fail({ error, reply: partial && readReply(partial) });
  }

  /** If the SDK would finish on this reply, asks the stop gate. True means: call the model again. */
  async sentBack(result: Generated): Promise<boolean> {
    const { call } = this.stage;
    if (goesOn(result)) {
      call.asides.place(result.content);
      return false;
    }
    const text = textOf(result.content);
    return call.sentBack(text, text);
  }
}

/** The SDK runs no tool of a reply that was cut off, and waits for a hosted tool that has no result yet. */
function goesOn(result: Generated): boolean {
  const { content } = result;
  if (content.some(isClientCall)) return ["stop", "tool-calls"].includes(finishReasonOf(result) ?? "");
  const done = new Set(content.filter((piece) => piece.type === "tool-result").map((piece) => piece.toolCallId));
  return content.some((piece) => piece.type === "tool-call" && !done.has(piece.toolCallId));
}
