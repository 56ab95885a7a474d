import { asText, describeReply, entry, excerpt, type ModelCall, toolResults } from "./calls.js";
import { copiedFrom } from "./copies.js";
import { DecidingField } from "./deciding-field.js";
import { type Detector, type Finding, Stake } from "./finding.js";
import { answerOf, fieldsOf, sourcesOf } from "./inputs.js";
import { codeHook, hookName, literal } from "./starters.js";
import { Template } from "./template.js";

const leastForTemplate = 4;
const leastShareCopied = 0.8;
/** Instructions often end with text that differs in each run, so only their opening tells prompts apart. */
const openingLength = 24;

/** The calls that an agent makes at one point of its work: on new input, or after a certain tool. */
class Step {
  readonly all = new Stake();
  readonly copies = new Stake();
  readonly template = new Template();
  readonly field = new DecidingField();
  /** The reply that each request first got. */
  readonly requests = new Map<string, string>();
  /** One request got two replies, so no rule over its fields gives them. */
  varied = false;
  readonly copiedFrom = new Set<string>();

  constructor(
    readonly agent: string,
    readonly after: string | undefined,
    readonly sample: ModelCall["reply"],
  ) {}

  add(call: ModelCall): void {
    const { reply } = call;
    const sources = sourcesOf(call);
    this.all.add(reply, () => `answered: ${describeReply(reply)}`).pay(reply);
    const names = reply.toolCalls.length === 0 ? copiedFrom(answerOf(reply), sources) : undefined;
    if (names) this.copies.add(reply, () => `from ${names.join(", ")}: ${describeReply(reply)}`).pay(reply);
    for (const name of names ?? []) this.copiedFrom.add(name);
    const earlier = this.requests.get(call.requestKey);
    this.varied ||= earlier !== undefined && earlier !== call.replyKey;
    if ((!this.template.holds && !this.field.holds) || earlier !== undefined) return;
    this.requests.set(call.requestKey, call.replyKey);
    const fields = fieldsOf(sources);
    if (this.template.holds) this.template.add(call, fields);
    if (this.field.holds) this.field.add(call, fields);
  }
}

/** Replies that code could work out from the request. */
export class DerivedAnswers implements Detector {
  readonly #steps = new Map<string, Step>();

  model(call: ModelCall): void {
    const { agent, messages, instructions = "" } = call.request;
    const last = toolResults(messages).at(-1);
    const after = last?.at === messages.length - 1 ? last.tool : undefined;
    const opening = asText(instructions).slice(0, openingLength);
    entry(this.#steps, JSON.stringify([agent, after, opening]), () => new Step(agent, after, call.reply)).add(call);
  }

  *findings(): Iterable<Finding> {
    for (const step of this.#steps.values()) {
      const finding = wholeCopy(step) ?? (step.varied ? undefined : (filledForm(step) ?? fromOneField(step)));
      if (finding) yield finding;
    }
  }
}

function wholeCopy(step: Step): Finding | undefined {
  const { all, copies } = step;
  if (copies.calls < all.calls * leastShareCopied) return undefined;
  const names = [...step.copiedFrom].slice(0, 8);
  const what = `only copied, merged or reformatted ${names.join(", ")}, in ${copies.calls} of ${all.counted}`;
  return finding("copy", step, copies, what, [
    `return respond({ text: format(e.messages) }); // from ${literal(names)}`,
  ]);
}

function filledForm(step: Step): Finding | undefined {
  const { template, sample, all } = step;
  if (!template.holds || step.requests.size < leastForTemplate) return undefined;
  const { fields } = template;
  const [call] = sample.toolCalls;
  const answer = `return respond(${replyLiteral(sample)});`;
  if (fields.length === 0) {
    return finding(
      "copy",
      step,
      all,
      `gave the same reply whatever the input, in all ${all.counted}`,
      [answer],
      call?.tool,
    );
  }
  const what = call
    ? `only passed ${fields.join(", ")} on to ${call.tool}`
    : `only filled ${fields.join(", ")} into a fixed reply`;
  const note = `// Put in this request's values of ${literal(fields)}:`;
  return finding("copy", step, all, `${what}, in all ${all.counted}`, [note, answer], call?.tool);
}

function fromOneField(step: Step): Finding | undefined {
  const best = step.field.best();
  if (!best) return undefined;
  const shown = best.table
    .slice(0, 4)
    .map(([value, reply]) => `${excerpt(value)} → ${excerpt(describeReply(reply), 50)}`);
  const what = `gave a reply that follows from ${best.path} alone, in all ${step.all.counted} (${shown.join("; ")})`;
  return finding("field", step, step.all, what, [
    "const replies = new Map([",
    ...best.table.map(([value, reply]) => `  [${literal(value)}, ${replyLiteral(reply)}],`),
    "]);",
    `const reply = replies.get(readField(e, ${literal(best.path)})); // your own reader`,
    "if (reply) return respond(reply);",
  ]);
}

function replyLiteral({ text, toolCalls }: Pick<ModelCall["reply"], "text" | "toolCalls">): string {
  return literal(
    toolCalls.length > 0 ? { text, toolCalls: toolCalls.map(({ tool, args }) => ({ tool, args })) } : { text },
  );
}

function finding(
  kind: Finding["kind"],
  step: Step,
  stake: Stake,
  what: string,
  body: string[],
  tool?: string,
): Finding {
  const { agent, after } = step;
  const here =
    after === undefined
      ? ['if (e.messages.at(-1)?.role === "tool") return;']
      : [
          'const called = e.messages.flatMap((m) => m.parts).findLast((part) => part.type === "tool_call");',
          `if (e.messages.at(-1)?.role !== "tool" || called?.name !== ${literal(after)}) return;`,
        ];
  return {
    kind,
    summary: `${after === undefined ? "On new input" : `After ${after}`}, ${agent} ${what}.`,
    agent,
    tool,
    ...stake.figures,
    hook: codeHook("llm_start", hookName("answer", agent, after ?? "input"), agent, [...here, ...body]),
  };
}
