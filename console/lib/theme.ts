import { storedValue, useValue, Value } from "./value.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = storedValue("hookplane.theme");
const theme = new Value("");

function systemTheme(): string {
  return system.matches ? "dark" : "light";
}

function apply(): void {
  document.documentElement.style.colorScheme = chosen.current;
  theme.set(chosen.current || systemTheme());
}

chosen.listen(apply);
system.addEventListener("change", apply);
apply();

export function useTheme(): string {
  return useValue(theme);
}

/** Choosing what the system has goes back to following it. */
export function switchTheme(): void {
  const other = theme.current === "dark" ? "light" : "dark";
  chosen.set(other === systemTheme() ? "" : other);
}
