import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, onTestFinished } from "vitest";
import { onPath } from "./environment.js";

/** Debian keeps the server's programs off the PATH, in a folder for each version. */
function findPrograms() {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const initdb = onPath("initdb") ?? versions.map((name) => join(debian, name, "bin/initdb")).find(existsSync);
  return initdb && dirname(initdb);
}

/** The folder of PostgreSQL's server programs, which `startCluster` needs. */
export const postgresPrograms = findPrograms();
/** For `lacks("PostgreSQL", hasPostgres)`. */
export const hasPostgres = Boolean(process.env.HOOKPLANE_TEST_POSTGRES || postgresPrograms);

export async function freePort() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL refuses to run as root. */
export function unprivileged(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A throwaway server on loopback. The caller must `remove` it. */
export async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), "hookplane-pg-"));
  const user = unprivileged();
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid!);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(postgresPrograms!, program), ["-D", join(folder, "data"), ...args], {
      ...user,
      cwd: folder,
    });
  const port = await freePort();
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off`;
  const start = () => run("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", settings);
  /** `immediate` is a crash: the next start recovers from the log. */
  const stop = (mode: "fast" | "immediate" = "fast") => run("pg_ctl", "stop", "-w", "-m", mode);
  await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await start();
  const remove = () => stop("immediate").finally(() => rmSync(folder, { recursive: true, force: true }));
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, start, stop, remove };
}

/** Runs statements on a connection of their own. */
export async function queryPostgres(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/**
 * Call it at the top of a test file. It gives a function that makes an empty database for the
 * current test and returns its URL. The server is HOOKPLANE_TEST_POSTGRES (the URL of a role that
 * may create databases), or else one that is started on first use and removed after the file.
 */
export function usePostgres(): () => Promise<string> {
  let cluster: ReturnType<typeof startCluster> | undefined;
  afterAll(async () => void (await (await cluster)?.remove()));
  const adminUrl = async () => {
    if (process.env.HOOKPLANE_TEST_POSTGRES) return process.env.HOOKPLANE_TEST_POSTGRES;
    cluster ??= startCluster();
    return (await cluster).url;
  };
  return async () => {
    const admin = await adminUrl();
    const name = `hookplane_test_${randomUUID().replaceAll("-", "")}`;
    await queryPostgres(admin, `CREATE DATABASE ${name}`);
    onTestFinished(async () => void (await queryPostgres(admin, `DROP DATABASE ${name} WITH (FORCE)`)));
    return Object.assign(new URL(admin), { pathname: `/${name}` }).href;
  };
}
