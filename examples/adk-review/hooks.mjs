// What `hookplane advise` finds in the first run, done by code instead.
import { inject, respond, rewrite } from "hookplane";

const decisions = { high: "reject", medium: "revise", none: "approve" };
const merged = ["project", "anti_patterns", "decision", "recommendation", "upload"];
const answer = (value) => respond({ text: JSON.stringify(value) });

export function reviewHooks(services) {
  return (hooks) => {
    hooks.transform("run_start", { name: "tag-project" }, (e, ctx) => ctx.tag(JSON.parse(e.input)));

    // Preload context, so that the model need not spend a call to ask for it.
    const lookups = {
      project: services.getProject,
      anti_patterns: services.getCatalog,
      recommendation: services.getGuidelines,
      email: services.getOwner,
    };
    hooks.transform("agent_start", { name: "preload", agent: Object.keys(lookups) }, async (e) => {
      return inject(JSON.stringify(await lookups[e.agent]({ projectId: e.tags.projectId })));
    });

    // Normalise output, so that code can read it.
    hooks.transform("llm_end", { name: "strip-fences", agent: merged }, (e) => {
      const fenced = /```(?:json)?([^`]*)```/.exec(e.text);
      if (fenced) return rewrite({ text: fenced[1].trim() });
    });
    hooks.transform("agent_end", { name: "keep-answers", agent: merged }, (e, ctx) => {
      if (e.status === "ok") ctx.state.set(e.agent, JSON.parse(e.output));
    });

    // Answer by rule. What a rule does not cover still goes to the model.
    hooks.transform("llm_start", { name: "decide-by-severity", agent: "decision" }, (_, ctx) => {
      const decision = decisions[ctx.state.get("anti_patterns").severity];
      if (decision) return answer({ decision });
    });
    hooks.transform("llm_start", { name: "echo-url", agent: "upload" }, (_, ctx) => {
      const upload = ctx.run.calls("upload_report").at(-1);
      if (upload?.status === "ok") return answer(upload.result);
    });
    hooks.transform("llm_start", { name: "merge", agent: "merger" }, (_, ctx) => {
      return answer(Object.assign({}, ...merged.map((name) => ctx.state.get(name))));
    });

    // Audit off the path: nothing waits for an observer.
    hooks.transform("agent_start", { name: "skip-audit", agent: "audit" }, () =>
      respond({ output: "Audit entry queued." }),
    );
    hooks.observe("agent_end", { name: "audit", agent: "decision" }, (e) => {
      return services.writeAudit({ projectId: e.tags.projectId, ...JSON.parse(e.output) });
    });
  };
}
