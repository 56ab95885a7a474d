import { onNode24 } from "./on-node24.js";

await onNode24(import.meta.filename, () => import("./agents.js"));
