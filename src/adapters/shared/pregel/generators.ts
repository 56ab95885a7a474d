import { AsyncLocalStorageProviderSingleton as contexts } from "@langchain/core/singletons";
import { currentScope } from "./scope.js";

const mark = Symbol("hookplane.generator");
let marking = false;

/**
 * LangChain runs the steps of a generator with no ambient config, and so without the watch. It runs callback
 * handlers so too, which are no part of the run. Inside a guarded graph this tells the two apart.
 */
export function markGenerators(): void {
  if (marking) return;
  marking = true;
  const { runWithConfig } = contexts;
  contexts.runWithConfig = function <T>(config: unknown, step: () => T, withoutRoot?: boolean): T {
    const storage = this.getInstance();
    const marked = () => {
      const store = storage.getStore();
      return store?.extra ? step() : storage.run({ ...store, [mark]: true }, step);
    };
    return runWithConfig.call(this, config, withoutRoot && currentScope() ? marked : step, withoutRoot) as T;
  };
}

export function inGenerator(): boolean {
  return contexts.getInstance().getStore()?.[mark] === true;
}
