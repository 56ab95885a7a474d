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
  if (Object.hasOwn(target, name) && overrides.has(target[name])) return;
  const value = make(target[name]);
  overrides.add(value);
  Object.defineProperty(target, name, { value, configurable: true, writable: true });
}
