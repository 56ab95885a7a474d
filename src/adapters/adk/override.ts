const overrides = new WeakSet<object>();

// biome-ignore lint/suspicious/noExplicitAny: only `any` admits every method.
type Method = (this: any, ...args: any[]) => unknown;

/**
 * Overrides a method on one object, once, as a subclass would. ADK gives plugins no say after an
 * agent's own callbacks, which is where a guard must stand. Outside a guarded run, each override
 * calls straight through.
 */
export function override<Name extends string, T extends Record<Name, Method>>(
  target: T,
  name: Name,
  make: (inherited: T[Name]) => T[Name],
): void {
  if (overrides.has(target[name])) return;
  const value = make(target[name]);
  overrides.add(value);
  Object.defineProperty(target, name, { value, configurable: true, writable: true });
}

/** Runs each step of a generator inside `around`: a generator's body sees the context of whoever reads it. */
export function stepping<G extends AsyncGenerator<unknown, void, never>>(
  generator: G,
  around: <T>(step: () => T) => T,
): G {
  const [next, leave] = [generator.next.bind(generator), generator.return.bind(generator)];
  return Object.assign(generator, { next: () => around(next), return: () => around(leave) });
}
