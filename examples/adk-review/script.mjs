// Stands in for Gemini. It knows nothing of the hooks: it works from what each request holds, and
// calls a tool for what is missing. Its token counts (four characters each) and delay are simulated.

const latencyMs = 40;
const call = (tool, args = {}) => ({ toolCalls: [{ tool, args }] });
const say = (value) => ({ text: JSON.stringify(value) });

const agents = {
  project({ projectId, name, design }) {
    return design
      ? say({ projectId, name, summary: `Its design in short: ${design}` })
      : call("get_project", { projectId });
  },
  anti_patterns({ summary, catalog }) {
    if (!catalog) return call("get_catalog");
    const found = catalog.filter(({ sign }) => summary.includes(sign));
    const { text } = say({ findings: found.map(({ id }) => id), severity: found[0]?.severity ?? "none" });
    return { text: `\`\`\`json\n${text}\n\`\`\`` };
  },
  decision: ({ severity }) => say({ decision: { high: "reject", medium: "revise" }[severity] ?? "approve" }),
  recommendation({ name, findings, guidelines }) {
    if (!guidelines) return call("get_guidelines");
    return say({
      recommendation: findings.length > 0 ? `Rid ${name} of ${findings[0]} first.` : `Keep ${name} as it is.`,
    });
  },
  audit: ({ projectId, decision, written }) =>
    written ? { text: "Audit entry written." } : call("write_audit", { projectId, decision }),
  upload: ({ projectId, name, url }) =>
    url ? say({ url }) : call("upload_report", { projectId, title: `Review of ${name}` }),
  merger: ({ projectId, name, summary, findings, severity, decision, recommendation, url }) =>
    say({ projectId, name, summary, findings, severity, decision, recommendation, url }),
  email({ projectId, name, findings, recommendation, url, owner, sent }) {
    if (!owner) return call("get_owner", { projectId });
    if (!sent) return call("send_email", { to: owner, body: `${recommendation} The report is at ${url}.` });
    return {
      text: `${name} has ${["no problems", "one problem", "two problems"][findings.length]}, and its owner knows.`,
    };
  },
};

/** The fields of every JSON object in a text. They nest two deep at most. */
function factsIn(text) {
  const objects = text.match(/\{"(?:[^{}]|\{[^{}]*\})*\}/g) ?? [];
  return Object.assign({}, ...objects.map((json) => JSON.parse(json)));
}

export function script({ instructions, messages, tools }) {
  const parts = messages.flatMap((message) => message.parts);
  const given = [instructions, ...parts.map((part) => part.content ?? part.response ?? "")].join("\n");
  const reply = agents[/Your internal name is "(\w+)"/.exec(instructions)[1]](factsIn(given));
  const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);
  return { ...reply, usage: { inputTokens: tokens([given, tools]), outputTokens: tokens(reply) }, delayMs: latencyMs };
}
