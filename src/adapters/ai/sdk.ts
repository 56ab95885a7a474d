/**
 * The parts of the AI SDK that the adapter touches. They are alike in versions 6 and 7, whose own
 * types exclude each other, so the adapter imports neither.
 */

export type Fields = Record<string, unknown>;

/** A piece of a message, of a reply or of a stream. */
export interface Piece extends Fields {
  type: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  providerExecuted?: boolean;
  providerOptions?: Record<string, Fields>;
}

export interface SdkMessage extends Fields {
  role: string;
  content: string | Piece[];
}

export interface SdkToolDefinition extends Fields {
  type: string;
  name: string;
  description?: string;
}

export interface ModelParams extends Fields {
  prompt: SdkMessage[];
  tools?: SdkToolDefinition[];
  abortSignal?: AbortSignal;
}

/** Models of specification v2 have a plain `finishReason` and a flat `usage`. */
export interface Finish extends Fields {
  finishReason?: string | { unified: string; raw?: string };
  usage?: Fields;
}

export interface Generated extends Finish {
  content: Piece[];
  response?: { modelId?: string; body?: unknown };
}

export interface Streamed extends Fields {
  stream: ReadableStream<Piece>;
}

export interface Model {
  specificationVersion: string;
  provider: string;
  modelId: string;
  supportedUrls: unknown;
  doGenerate(params: ModelParams): PromiseLike<Generated>;
  doStream(params: ModelParams): PromiseLike<Streamed>;
}

export interface Execution extends Fields {
  toolCallId: string;
  messages: SdkMessage[];
  abortSignal?: AbortSignal;
}

export interface Tool extends Fields {
  execute?(input: unknown, execution: Execution): unknown;
  toModelOutput?(result: { input: unknown; output: unknown }): unknown;
  experimental_toolCaller?: { bind?(tools: Record<string, Tool>): Tool };
}

export interface Step {
  text: string;
  content: Piece[];
}

export interface StepInput extends Fields {
  model: Model;
  /** The same array throughout one call, and in no other. */
  steps: Step[];
  messages: SdkMessage[];
  /** Only in version 7. */
  initialMessages?: SdkMessage[];
}

export interface StepSettings extends Fields {
  model?: Model | string;
  messages?: SdkMessage[];
}

export type PrepareStep = (input: StepInput) => StepSettings | undefined | PromiseLike<StepSettings | undefined>;
export type StopCondition = (state: { steps: Step[] }) => boolean | PromiseLike<boolean>;
export type Transform = (options: never) => TransformStream<Piece, Piece>;

export interface Options extends Fields {
  model: Model | string;
  tools?: Record<string, Tool>;
  prepareStep?: PrepareStep;
  experimental_prepareStep?: PrepareStep;
  stopWhen?: StopCondition | StopCondition[];
  experimental_transform?: Transform | Transform[];
  abortSignal?: AbortSignal;
  maxRetries?: number;
}

export function piecesOf({ content }: SdkMessage): Piece[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf(pieces: readonly Piece[]): string {
  return pieces.reduce((text, piece) => (piece.type === "text" ? text + piece.text : text), "");
}

export function isClientCall(piece: Piece): boolean {
  return piece.type === "tool-call" && !piece.providerExecuted;
}
