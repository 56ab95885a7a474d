import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { getRequestListener } from "@hono/node-server";
import type { Hooks } from "../../core/api.js";
import { protocolApp } from "../../server/protocol/http.js";
import { serveLoopback } from "../../testing/scripted-model/loopback.js";
import type { Driver, Outcome, Spec } from "../driver.js";
import { type PythonFramework, quietEnvironment } from "./frameworks.js";

const packageRoot = dirname(createRequire(import.meta.url).resolve("hookplane/package.json"));
const harmless = /^(PATH|HOME|TMPDIR|TE?MP|SYSTEMROOT|LANG|LC_.*|LD_LIBRARY_PATH|PYTHON.*|PYENV.*)$/i;

/** Runs the scenarios in one long-lived Python process, whose engine is each scenario's own hooks. */
export function pythonDriver(framework: PythonFramework, interpreter: string): Driver & { close(): void } {
  let player: Player | undefined;
  return {
    ...framework,
    async run(spec, { hooks, signal }) {
      if (!player?.alive) player = new Player(interpreter, framework.id.replaceAll("-", "_"));
      const playing = player;
      const engines = await Promise.all(hooks.map(serveEngine));
      try {
        return await playing.play(
          spec,
          engines.map(({ url }) => url),
          signal,
        );
      } finally {
        await Promise.all(engines.map((engine) => engine.close()));
      }
    },
    close: () => player?.close(),
  };
}

async function serveEngine(hooks: Hooks) {
  const protocol = protocolApp(hooks);
  const server = await serveLoopback(getRequestListener(protocol.app.fetch, { overrideGlobalObjects: false }));
  return { url: server.url, close: () => protocol.close().then(server.close) };
}

/** A traceback ends with its exception, and the table's notes show only the start of a reason. */
function exceptionFirst(text: string): string {
  const exception = [...text.matchAll(/^ {2}File .*\n(?: .*\n)*(\S.*)/gm)].at(-1)?.[1];
  return exception ? `${exception}\n${text}` : text;
}

/** python/coverage/main.py. It exits when its stdin closes, so it never outlives this process. */
class Player {
  alive = true;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #jobs = new Map<number, (answer: { outcome?: Outcome; error?: string }) => void>();
  #lastId = 0;
  #stderr = "";

  constructor(interpreter: string, builder: string) {
    // None of the user's keys, so that a scenario can reach only the scripted model.
    const kept = Object.entries(process.env).filter(([key]) => harmless.test(key));
    const env = { ...Object.fromEntries(kept), ...quietEnvironment, PYTHONDONTWRITEBYTECODE: "1" };
    this.#child = spawn(interpreter, [join(packageRoot, "python/coverage/main.py"), builder], { env });
    this.#child.stdin.on("error", () => {});
    this.#child.stderr.on("data", (chunk) => {
      this.#stderr = `${this.#stderr}${chunk}`.slice(-4000);
    });
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      // Whatever the interpreter prints before main.py has claimed stdout is no answer.
      if (!line.startsWith('{"id"')) return;
      const answer = JSON.parse(line);
      this.#jobs.get(answer.id)?.(answer);
    });
    this.#child.on("error", ({ message }) => this.#died(message)).on("close", () => this.#died(this.#stderr));
  }

  play(spec: Spec, engines: string[], signal: AbortSignal): Promise<Outcome> {
    const id = ++this.#lastId;
    const abort = () => this.#send({ abort: id });
    return new Promise((resolve, reject) => {
      this.#jobs.set(id, ({ outcome, error }) => {
        this.#jobs.delete(id);
        signal.removeEventListener("abort", abort);
        if (outcome) resolve(outcome);
        else reject(new Error(exceptionFirst(error ?? "")));
      });
      if (!this.alive) return this.#died(this.#stderr);
      this.#send({ id, spec, engines });
      signal.addEventListener("abort", abort);
    });
  }

  close(): void {
    this.alive = false;
    this.#child.kill();
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #died(why: string): void {
    this.alive = false;
    for (const settle of this.#jobs.values()) settle({ error: `Python ended. ${why.trim()}` });
  }
}
