import type { Message, Part } from "../../src/core/events.js";
import { oneLine } from "../lib/format.js";
import { Growing } from "../ui/controls.js";
import { Payload } from "../ui/payload.js";

/** A model's request, message by message. A message over the size limit is stored in another shape. */
export function Messages({ messages }: { messages: readonly Message[] }) {
  return (
    <Growing
      items={messages}
      draw={(message, at) => (
        <div key={at} class="message">
          <span class="kind">{oneLine(message?.role)}</span>
          {Array.isArray(message?.parts) ? (
            message.parts.map((part, index) => <PartView key={index} part={part} />)
          ) : (
            <Payload value={message} />
          )}
        </div>
      )}
    />
  );
}

function PartView({ part }: { part: Part }) {
  if (part?.type === "text") return <Payload value={part.content} prose />;
  if (part?.type === "tool_call") return <Payload value={{ [part.name]: part.arguments }} />;
  return <Payload value={part?.type === "tool_call_response" ? part.response : part} />;
}

/** Frameworks give a run's input as text, as messages or as parts. This is its text, if it is only that. */
export function readable(input: unknown): unknown {
  if (Array.isArray(input)) {
    const said = input.findLast((message) => message?.role === "user");
    const texts = (said ? [said] : input).map(readable);
    return texts.length > 0 && texts.every((text) => typeof text === "string") ? texts.join("\n") : input;
  }
  const { messages, parts, content, text } = Object(input) as Record<string, unknown>;
  const inner = messages ?? parts ?? content ?? text;
  const found = inner === undefined ? input : readable(inner);
  return typeof found === "string" ? found : input;
}
