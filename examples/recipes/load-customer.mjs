import { createHooks, inject } from "hookplane";

const hooks = createHooks();

hooks.transform("run_start", { name: "customer", parallel: true }, async (e, ctx) => {
  const customer = await ctx.once("customer", () => fetchCustomer(e.tags.customerId));
  return inject(`You are talking to ${customer.name}, who is on the ${customer.plan} plan.`);
});

async function fetchCustomer(id) {
  console.log(`fetching customer ${id}`);
  return { name: "Acme", plan: "pro" };
}

for (const input of ["Hello", "Where is my order?"]) {
  await hooks.run({ input, sessionId: "chat-1", tags: { customerId: "c17" } }, (run) =>
    run.llm({ model: "demo" }, ({ instructions }) => {
      console.log(`the model reads: ${instructions}`);
      return { text: "One moment." };
    }),
  );
}
