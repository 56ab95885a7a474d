import {
  type BaseLlm,
  type Event,
  type InvocationContext,
  type LlmAgent,
  type LlmRequest,
  type LlmResponse,
  StreamingMode,
} from "@google/adk";
import type { Usage } from "../../core/events.js";
import type { LlmSpan } from "../../core/span-api.js";
import { readUsage } from "../../core/usage.js";
import { derive } from "../shared/derive.js";
import { override } from "./override.js";
import { errorOf, readReply, writeReply } from "./reply.js";
import { applyChanges, describeRequest, hostedTools } from "./request.js";
import { positions, type Scope } from "./scope.js";

type Responses = AsyncGenerator<LlmResponse, void, void>;
type CallLlm = (this: LlmAgent, context: InvocationContext, request: LlmRequest, event: Event) => Responses;

/** The requests that are under guard. Any other comes from an agent that Hookplane could not reach. */
export const guardedRequests = new WeakSet<LlmRequest>();

/** `callLlmAsync` is the step of an `LlmAgent` that holds the model call and all of its callbacks. */
export function guardModel(agent: LlmAgent): void {
  override(agent as unknown as { callLlmAsync: CallLlm }, "callLlmAsync", (inherited) => {
    return function (context, request, event) {
      const scope = positions.get(context.pluginManager);
      if (!(scope && "span" in scope)) return inherited.call(this, context, request, event);
      guardedRequests.add(request);
      const call = new ModelCall(scope, this, request, context.runConfig?.streamingMode === StreamingMode.SSE);
      return call.judge(inherited.call(call.agent, context, request, event), context.abortSignal);
    };
  });
}

/** Starts after the application's callbacks have had the request, and ends after they have had the reply. */
class ModelCall {
  /** The agent, with a model that asks the hooks first. */
  readonly agent: LlmAgent;
  #span?: LlmSpan;
  #usage?: Usage;

  constructor(
    private readonly scope: Scope,
    private readonly owner: LlmAgent,
    private readonly request: LlmRequest,
    private readonly streamed: boolean,
  ) {
    const guarded = () => {
      const model = owner.canonicalModel;
      return derive(model, { generateContentAsync: (...args) => this.#generate(model, ...args) });
    };
    this.agent = derive(owner, {
      get canonicalModel() {
        return guarded();
      },
    });
  }

  async *judge(responses: Responses, signal?: AbortSignal): Responses {
    // It has handed the conversation on, and the agent that took over ended without an answer.
    if (this.scope.span.ended) return;
    const seen: LlmResponse[] = [];
    const waiting: LlmResponse[] = [];
    let callsTools = false;
    let error: unknown;
    try {
      for await (const response of responses) {
        const span = this.#span ?? (await this.#startAnsweredByCallback());
        seen.push(response);
        waiting.push(response);
        // ADK runs a tool as soon as it sees the call, and a reader may stop at a whole response.
        callsTools ||= response.content?.parts?.some((part) => part.functionCall) ?? false;
        if (response.partial && !span.held && !callsTools) yield* waiting.splice(0);
      }
      if (this.#span && !signal?.aborted) yield* await this.#end(this.#span, seen, waiting);
    } catch (thrown) {
      error = thrown;
      throw thrown;
    } finally {
      if (this.#span && !this.#span.ended) {
        const reply = { ...readReply(seen), usage: this.#usage };
        await this.#span.fail(error === undefined ? { status: "aborted", reply } : { error, reply });
      }
    }
  }

  async #start(): Promise<LlmSpan> {
    const { request, scope } = this;
    const why = "Gemini or the agent's code executor runs it without asking ADK";
    const unseen = [...hostedTools(request), ...(this.owner.codeExecutor ? ["code_execution"] : [])];
    for (const tool of unseen) scope.span.run.cannotEnforce({ event: "tool_start", tool, why });
    const model = request.model ?? this.owner.canonicalModel.model;
    const provider = model.includes("gemini") ? "google" : undefined;
    this.#span = await scope.span.startLlm({ provider, model, ...describeRequest(request) });
    return this.#span;
  }

  /** A callback answered in the model's place. That costs nothing, and the guards judge it all the same. */
  #startAnsweredByCallback(): Promise<LlmSpan> {
    this.#usage = { inputTokens: 0, outputTokens: 0 };
    return this.#start();
  }

  async *#generate(model: BaseLlm, request: LlmRequest, stream?: boolean, signal?: AbortSignal): Responses {
    const span = await this.#start();
    if (span.answer) return yield* writeReply(span.answer, [], this.streamed);
    if (span.changes) applyChanges(request, span.changes);
    for await (const response of model.generateContentAsync(request, stream, signal)) {
      if (stream) span.firstToken();
      if (response.usageMetadata) this.#usage = readUsage(response.usageMetadata);
      yield response;
    }
  }

  async #end(span: LlmSpan, seen: LlmResponse[], waiting: LlmResponse[]): Promise<LlmResponse[]> {
    const reply = { ...readReply(seen), usage: this.#usage };
    const error = reply.text || reply.toolCalls?.length ? undefined : seen.map(errorOf).find(Boolean);
    if (error) {
      await span.fail({ error, reply });
      return waiting;
    }
    const judged = await span.end(reply);
    const queries = seen.findLast((response) => response.groundingMetadata)?.groundingMetadata?.webSearchQueries;
    if (queries?.length) this.scope.span.hostedTool({ tool: "google_search", args: { queries } });
    const responses = judged.changed ? writeReply(judged, seen, this.streamed) : waiting;
    this.scope.resumes = !responses.at(-1)?.content;
    return responses;
  }
}
