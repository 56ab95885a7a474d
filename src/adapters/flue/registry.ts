import { createModels, type Models, type MutableModels } from "@earendil-works/pi-ai";
import { setProvider } from "@flue/runtime";
import { HookplaneError } from "../../core/errors.js";
import { frames } from "./frame.js";

let tapped = false;

/**
 * Flue's interceptor is not given the request, and a provider cannot be read back to wrap it. So
 * the request is taken where Flue hands it to Pi. Any other call goes straight through.
 */
export function tapModelRegistry(): void {
  if (tapped) return;
  const shared: MutableModels = Object.getPrototypeOf(createModels());
  if (typeof shared.streamSimple !== "function" || !usedByFlue(shared)) {
    throw new HookplaneError(
      "unsupported",
      "Hooks cannot see Flue's model requests, because Flue and Hookplane load different copies of @earendil-works/pi-ai. Pin it to 1.4.0 under `overrides` in package.json.",
    );
  }
  const { streamSimple } = shared;
  shared.streamSimple = function (this: Models, ...request) {
    const send: Models["streamSimple"] = (...final) => streamSimple.apply(this, final);
    const call = frames.getStore()?.modelCall;
    return call && !call.opened ? (call.open(send, ...request) as never) : send(...request);
  };
  tapped = true;
}

function usedByFlue(shared: MutableModels): boolean {
  const original = shared.setProvider;
  let reached = false;
  shared.setProvider = () => {
    reached = true;
  };
  try {
    setProvider({ id: "hookplane" } as never);
  } finally {
    shared.setProvider = original;
  }
  return reached;
}
