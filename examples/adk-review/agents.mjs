// The review. It is the same in both runs: only the hooks differ.
import { FunctionTool, LlmAgent, SequentialAgent } from "@google/adk";
import { z } from "zod";

function tool(name, description, fields, execute) {
  const parameters = z.object(Object.fromEntries(fields.map((field) => [field, z.string()])));
  return new FunctionTool({ name, description, parameters, execute });
}

/** Each agent's answer goes into the session's state under its name, where `{name}` finds it. */
function agent(name, instruction, tools = []) {
  const rule = tools.length > 0 ? "\nDo not call a tool for what you have already been given." : "";
  const settings = { model: "gemini-2.5-flash", outputKey: name, includeContents: "none" };
  return new LlmAgent({ name, instruction: instruction + rule, tools, ...settings });
}

export function createReview(services) {
  const subAgents = [
    agent("project", "Describe the project. Answer with a JSON object: projectId, name, and a summary of its design.", [
      tool("get_project", "Gives a project's design.", ["projectId"], services.getProject),
    ]),
    agent(
      "anti_patterns",
      "Check {project} against the catalog. Answer with a JSON object: findings (a list of ids) and severity (the highest, or none).",
      [tool("get_catalog", "Lists the known anti-patterns.", [], services.getCatalog)],
    ),
    agent(
      "decision",
      "Decide on {anti_patterns}. Answer with a JSON object whose decision is reject for high severity, revise for medium, else approve.",
    ),
    agent(
      "recommendation",
      "Advise on {project} and {anti_patterns}, by the guidelines. Answer with a JSON object: recommendation.",
      [tool("get_guidelines", "Gives the guidelines for advice.", [], services.getGuidelines)],
    ),
    agent("audit", "Write the audit entry for {project} and {decision}. Then say: Audit entry written.", [
      tool("write_audit", "Adds to the audit log.", ["projectId", "decision"], services.writeAudit),
    ]),
    agent(
      "upload",
      "Upload the report on {project} and {decision}, with a fitting title. Answer with a JSON object: url.",
      [tool("upload_report", "Publishes the report.", ["projectId", "title"], services.uploadReport)],
    ),
    agent("merger", "Merge into one flat JSON object: {project} {anti_patterns} {decision} {recommendation} {upload}"),
    agent("email", "Email the project's owner about {merger}. Then tell the user the outcome in one sentence.", [
      tool("get_owner", "Gives the address of a project's owner.", ["projectId"], services.getOwner),
      tool("send_email", "Sends an email.", ["to", "body"], services.sendEmail),
    ]),
  ];
  return new SequentialAgent({ name: "review", subAgents });
}
