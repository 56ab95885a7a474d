import { expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.js";
import { jsonLines, says, toolTurn, toolUse, transcript, user, words, workspace } from "./support.js";

async function findings(count: number, conversation: (n: number) => unknown[]) {
  const w = await workspace();
  await w.load(jsonLines(Array.from({ length: count }, (_, n) => ({ messages: conversation(n) }))));
  const found = (await w.advice()).findings;
  for (const { hook } of found) {
    if (hook.language === "typescript") new Function(hook.source);
    else await loadPolicy(w.write("starter.yaml", `version: 1\nhooks:\n${hook.source}\n`));
  }
  return found;
}

const json = JSON.stringify;
/** Text that nothing in a request could predict. */
const novel = (n: number) => says(`Thought ${(n * 7919 + 13).toString(36)}`);
const person = (n: number) => ({ name: `Ada ${n}`, city: `Town${n}`, plan: "gold" });
const level = (n: number) => ["low", "high", "low", "medium"][n % 4];

test.each([
  ["a repeated request", 3, () => [user("Hi"), says("Hello")], "repeat", 2, /sent an earlier request again/],
  [
    "a repeated read",
    1,
    () => [user("Go"), ...toolTurn("get_a", { x: 1, y: 2 }, "1"), ...toolTurn("get_a", { y: 2, x: 1 }, "1")],
    "repeat",
    1,
    /get_a/,
  ],
  [
    "a repeated failure",
    1,
    () => [user("Go"), ...toolTurn("book", {}, "Error: full"), ...toolTurn("book", {}, "Error: full")],
    "repeat",
    1,
    /had failed/,
  ],
  [
    "a copy",
    2,
    (n: number) => [user(`Please keep this sentence as it is ${n}`), says(`Please keep this sentence as it is ${n}`)],
    "copy",
    2,
    /only copied/,
  ],
  [
    "a merge",
    2,
    (n: number) => [
      user(`Merge ${json(person(n))} and \`\`\`${json({ total: n })}\`\`\``),
      says(`\`\`\`json\n${json({ total: n, who: person(n) })}\n\`\`\``),
    ],
    "copy",
    2,
    /input, input#2/,
  ],
  [
    "JSON as a list",
    2,
    (n: number) => [user(json(person(n))), says(`- **Name**: Ada ${n}\n- **City**: Town${n}\n- **Plan**: gold`)],
    "copy",
    2,
    /reformatted/,
  ],
  [
    "a filled-in sentence",
    4,
    (n: number) => [user(json(person(n))), says(`Welcome to Town${n}.`)],
    "copy",
    4,
    /input\.city into a fixed reply/,
  ],
  [
    "arguments passed on",
    4,
    (n: number) => [user(json(person(n))), ...toolTurn("weather", { place: `Town${n}` }, `${n}`)],
    "copy",
    4,
    /input\.city on to weather/,
  ],
  ["a fixed reply", 4, (n: number) => [user(`Note ${n}`), says("Noted.")], "copy", 4, /same reply whatever/],
  [
    "one JSON field",
    12,
    (n: number) => [user(json({ ...person(n), risk: level(n) })), says(level(n) === "high" ? "Escalate" : "Approve")],
    "field",
    12,
    /input\.risk alone/,
  ],
  [
    "one line of a form",
    12,
    (n: number) => [user(`Ticket: ${n}\nRisk: ${level(n)}`), says(level(n) === "low" ? "Approve" : "Escalate")],
    "field",
    12,
    /input\.Risk alone/,
  ],
  [
    "a lookup in every run",
    3,
    (n: number) => [user(`Ask ${n}`), ...toolTurn("get_rules", {}, "Rules"), novel(n)],
    "lookup",
    3,
    /each of its 3 runs/,
  ],
] as const)("finds %s", async (_, count, conversation, kind, calls, summary) => {
  expect(await findings(count, conversation)).toMatchObject([{ kind, calls, summary: expect.stringMatching(summary) }]);
});

test.each([
  ["a request whose reply varied", 3, (n: number) => [user("Hi"), says(n === 2 ? "Hey" : "Hello")]],
  [
    "a read whose result changed",
    1,
    () => [user("Go"), ...["1", "1", "2"].flatMap((result) => toolTurn("get_a", {}, result))],
  ],
  [
    "a repeated action",
    3,
    (n: number) => [
      user(`Go ${n}`),
      ...toolTurn("sendMail", {}, "Sent"),
      ...toolTurn("sendMail", {}, "Sent"),
      novel(n),
    ],
  ],
  [
    "a copy with a verdict added",
    3,
    (n: number) => [user(json(person(n))), says(json({ ...person(n), risk: `r${n}` }))],
  ],
  [
    "extraction from prose",
    6,
    (n: number) => [user(`I am Ada ${n} and I live in Town${n} on the gold plan`), says(json(person(n)))],
  ],
  [
    "a choice from a list",
    6,
    (n: number) => [user(json([0, 1, 2].map((k) => person(n * 3 + k)))), says(json(person(n * 3 + (n % 3))))],
  ],
  [
    "a ranking",
    3,
    (n: number) => [
      user(json([`red fox ${n}`, "old dog", "big cat"])),
      says(json(["old dog", `red fox ${n}`, "big cat"])),
    ],
  ],
  ["a field with too little evidence", 4, (n: number) => [user(json({ n, odd: n % 2 })), says(n % 2 ? "Yes" : "No")]],
  [
    "a field with one exception",
    20,
    (n: number) => [user(json({ n, odd: n % 2 })), says(n % 2 || n === 18 ? "Yes" : "No")],
  ],
  [
    "a lookup that one run lacks",
    4,
    (n: number) => [user(`Ask ${n}`), ...(n < 3 ? toolTurn("get_rules", {}, "Rules") : []), novel(n)],
  ],
  ["a lookup whose result varies", 3, (n: number) => [user(`Ask ${n}`), ...toolTurn("get_time", {}, `${n}`), novel(n)]],
  [
    "a fixed reply that differed when a request came again",
    5,
    (n: number) => [user(`Note ${n % 4}`), says(n < 4 ? "Noted." : "No.")],
  ],
  [
    "a field whose reply differed when a request came again",
    21,
    (n: number) => [user(json({ n: n % 20, odd: n % 2 })), says(n % 2 || n === 20 ? "Yes" : "No")],
  ],
  [
    "a read that later came back empty",
    1,
    () => [user("Go"), ...["1", "1", ""].flatMap((result) => toolTurn("get_a", {}, result))],
  ],
  ...["", "Error: down"].map((last): [string, number, (n: number) => unknown[]] => [
    `a lookup that once gave "${last}"`,
    3,
    (n) => [
      user(`Ask ${n}`),
      ...toolTurn("get_rules", {}, "Rules"),
      ...(n === 1 ? toolTurn("get_rules", {}, last) : []),
      novel(n),
    ],
  ]),
] as const)("is silent on %s", async (_, count, conversation) => {
  expect(await findings(count, conversation)).toEqual([]);
});

test("an oversized result is charged for each resend, at the cached price", async () => {
  const w = await workspace();
  const { lines } = transcript()
    .prompt("Go")
    .reply("m1", toolUse("t1", "Read", {}), "tool_use", 10, 900)
    .result("t1", "x".repeat(8000))
    .reply("m2", words("One\u001b[2J"), "end_turn", 10, 2910)
    .prompt("More")
    .reply("m3", words("Two"), "end_turn", 10, 2930)
    .prompt("Last")
    .reply("m4", words("Three"), "end_turn", 10, 2950);
  await w.load(jsonLines(lines));
  const [finding, ...others] = (await w.advice()).findings;
  expect([finding, others]).toMatchObject([
    { kind: "oversized", tool: "read", tokens: 4000, costUsd: expect.closeTo(0.0012, 9) },
    [],
  ]);
  await loadPolicy(w.write("starter.yaml", `version: 1\nhooks:\n${finding!.hook.source}\n`));
  const { code, stdout } = await w.run(["advise"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/At stake: 1 call, \$0\.0012, 4,000 tokens\n.*8,000 characters, sent again 2 times/),
  ]);
});
