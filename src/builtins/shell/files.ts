import { resolve } from "node:path";

/** What a script writes to files on its way, in case it then runs one of them. */
export class Files {
  readonly #contents = new Map<string, string>();

  /** Gives the name under which a process substitution's output is read. */
  pipe(text: string): string {
    const name = `/dev/fd/${63 + this.#contents.size}`;
    this.#contents.set(name, text);
    return name;
  }

  write(file: string, cwds: readonly string[], text: string, appends = false): void {
    if (file === "/dev/null") return;
    for (const cwd of cwds) {
      const path = resolve(cwd, file);
      this.#contents.set(path, appends ? (this.#contents.get(path) ?? "") + text : text);
    }
  }

  read(file: string, cwds: readonly string[]): string | undefined {
    if (this.#contents.size === 0) return undefined;
    return cwds.map((cwd) => this.#contents.get(resolve(cwd, file))).find((text) => text !== undefined);
  }
}
