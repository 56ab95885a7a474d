import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, type AgentInputItem, OpenAIProvider, Runner, tool } from "@openai/agents";
import { openHooks } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { startScriptedModel } from "hookplane/testing";
import { expect, onTestFinished, test } from "vitest";
import { cli, dataPath, lacks, scratch } from "../support/environment.js";

const data = dataPath("tau-bench-airline/gpt-4o-airline.json");
const reason = "A booking may use at most one certificate.";
const policy = `version: 1
hooks:
  - name: one-certificate
    event: tool_start
    tool: book_reservation
    when: args.payment_methods.filter(p, p.payment_id.startsWith("certificate")).size() > 1
    deny: ${reason}
`;

const callsIn = (traj: any[]) => traj.flatMap((message) => message.tool_calls ?? []).map((call) => call.function);
const breaksRule = (call: any) => call.name === "book_reservation" && call.arguments.split('"certificate_').length > 2;

test.skipIf(lacks("the tau-bench data", data))(
  "of GPT-4o's 621 recorded tool calls, exactly the 6 with two certificates do not run",
  { timeout: 600_000 },
  async () => {
    const conversations: any[][] = JSON.parse(readFileSync(data!, "utf8")).map(({ traj }: any) => traj);
    const folder = scratch();
    const store = join(folder, "record.db");
    writeFileSync(join(folder, "hookplane.yaml"), policy);
    const hooks = await openHooks({ policy: join(folder, "hookplane.yaml"), store });
    onTestFinished(() => hooks.close());
    const ran: unknown[] = [];
    let refusalsRead = 0;

    for (const [id, traj] of conversations.entries()) {
      let at = 0;
      const model = await startScriptedModel(({ messages }) => {
        if (JSON.stringify(messages.at(-1)).includes(reason)) refusalsRead++;
        at = traj.findIndex((message, index) => index > at && message.role === "assistant");
        // A fifth of the recordings stop at a tool's result.
        if (at < 0) return "Goodbye.";
        // The recorded ids repeat within a conversation, which the SDK refuses, so the server gives new ones.
        const toolCalls = callsIn([traj[at]]).map((call) => ({ tool: call.name, args: call.arguments }));
        return { text: traj[at].content ?? "", toolCalls, usage: null };
      });
      const parameters = { type: "object", properties: {}, required: [], additionalProperties: true } as any;
      const tools = [...new Set(callsIn(traj).map(({ name }) => name))].map((name) => {
        const execute = (args: unknown) => ran.push([name, args]) && traj[at + 1].content;
        return tool({ name, description: name, parameters, strict: false, execute });
      });
      const agent = new Agent({ name: "airline", instructions: traj[0].content, model: "gpt-4o", tools });
      const modelProvider = new OpenAIProvider({ baseURL: `${model.url}/v1`, apiKey: "none", useResponses: false });
      const runner = withHooks(new Runner({ modelProvider }), hooks);
      let history: AgentInputItem[] = [];
      for (const { role, content } of traj.slice(0, -1)) {
        if (role !== "user") continue;
        const run = () => runner.run(agent, [...history, { role, content }], { maxTurns: 50 });
        ({ history } = await hooks.session({ id: `task-${id}` }, run));
      }
      await model.close();
      expect(model.rejections).toEqual([]);
    }

    const recorded = conversations.flatMap(callsIn);
    expect([recorded.length, recorded.filter(breaksRule).length, refusalsRead]).toEqual([621, 6, 6]);
    expect(ran).toEqual(
      recorded.filter((call) => !breaksRule(call)).map((call) => [call.name, JSON.parse(call.arguments)]),
    );
    await hooks.flush();
    const statuses: Record<string, number> = {};
    for await (const record of hooks.records()) {
      if (record.type === "tool_end") statuses[record.status] = (statuses[record.status] ?? 0) + 1;
    }
    expect(statuses).toEqual({ ok: 615, denied: 6 });
    expect(await cli(["verify", "--store", store])).toMatchObject({ code: 0, stderr: "" });
  },
);
