// Writes hookplane.schema.json from the definitions that validate a policy. Run it after changing an option.
import { writeFileSync } from "node:fs";
import { createJiti } from "jiti";

const { policyJsonSchema } = await createJiti(import.meta.url).import("../src/policy/json-schema.ts");
const schema = await policyJsonSchema();
writeFileSync(new URL("../hookplane.schema.json", import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
