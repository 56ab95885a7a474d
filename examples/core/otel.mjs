import { ConsoleSpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { createHooks } from "hookplane";
import { otel } from "hookplane/otel";

const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new ConsoleSpanExporter())] });
provider.register();

const hooks = createHooks().use(otel());
await hooks.run({ agent: "support" }, (run) => run.tool({ tool: "get_order" }, () => "shipped"));

await hooks.flush();
await provider.shutdown();
