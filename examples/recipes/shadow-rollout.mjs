import { createHooks, deny } from "hookplane";

const hooks = createHooks();

const shadow = process.env.ENFORCE_MAIL_RULE !== "1";
hooks.guard("tool_start", { name: "internal-mail", tool: "send_mail", shadow }, (e) => {
  if (!e.args.to.endsWith("@example.com")) return deny(`${e.args.to} is outside the company.`);
});
hooks.observe("tool_start", { name: "shadow-report" }, (record) => {
  for (const made of record.decisions) {
    if (made.shadow) console.log(`${made.hook} would ${made.decision}: ${made.reason}`);
  }
});

for (const to of ["team@example.com", "press@example.org"]) {
  const { status } = await hooks.run({}, (run) => run.tool({ tool: "send_mail", args: { to } }, () => "sent"));
  await hooks.flush();
  console.log(`${to}: ${status}`);
}
