import { createHooks, respond } from "hookplane";

const hooks = createHooks();

hooks.transform("llm_start", { name: "opening-hours" }, (e) => {
  const last = e.messages.at(-1);
  const question = last?.role === "user" ? last.parts.find((part) => part.type === "text")?.content : undefined;
  if (/\bopening hours\b/i.test(question ?? "")) return respond({ text: "We are open from 9 to 5." });
});

for (const content of ["What are your opening hours?", "Can I change my order?"]) {
  const messages = [{ role: "user", parts: [{ type: "text", content }] }];
  const reply = await hooks.run({}, (run) => run.llm({ model: "demo", messages }, () => ({ text: "From the model." })));
  console.log(reply.text);
}
