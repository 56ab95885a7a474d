import { deny, type Hooks } from "hookplane";

export default function mailRules(hooks: Hooks): void {
  hooks.guard<{ to: string }>("tool_start", { name: "own-domain", tool: "send_mail" }, (e) => {
    if (!e.args.to.endsWith("@example.com")) return deny("Mail may only go to example.com.");
  });
}
