import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { root, runProcess, scratch } from "../support/environment.js";

const minutes = { timeout: 600_000 };
// npm hands its own settings to scripts, and they would point the inner npm back at this checkout.
const env = Object.fromEntries(
  Object.keys(process.env).flatMap((key) => (/^npm_/.test(key) ? [[key, undefined]] : [])),
);

async function succeeds(cwd: string, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await runProcess(program, args, { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** The working tree, elsewhere: packing rebuilds dist/, which other tests are using. */
function copyOfCheckout() {
  const folder = scratch();
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  for (const file of String(listed).split("\0")) {
    if (!file || !existsSync(join(root, file))) continue;
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    cpSync(join(root, file), join(folder, file));
  }
  return folder;
}

async function useAsNewcomer(source: string) {
  const cwd = scratch();
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  await succeeds(cwd, "npm", "install", "--prefer-offline", "--no-audit", source);
  const hookplane = (...args: string[]) => succeeds(cwd, join(cwd, "node_modules/.bin/hookplane"), ...args);
  await hookplane("init");
  expect(await hookplane("check")).toContain("passed");
  cpSync(join(root, "examples/core/own-loop.mjs"), join(cwd, "memory.mjs"));
  const loop = readFileSync(join(cwd, "memory.mjs"), "utf8");
  writeFileSync(
    join(cwd, "stored.mjs"),
    loop.replace("createHooks()", "await createHooks({ policy: false })").replaceAll("createHooks", "openHooks"),
  );
  expect(await succeeds(cwd, process.execPath, "stored.mjs")).toBe("Refunded $100.\n");
  expect(await hookplane("show")).toContain("deny by small-refunds");
  expect(await hookplane("verify")).toContain("Verified");
  return cwd;
}

it("packs cleanly, and works from its tarball in an empty folder", minutes, async () => {
  const checkout = copyOfCheckout();
  symlinkSync(join(root, "node_modules"), join(checkout, "node_modules"));
  await succeeds(checkout, "npm", "pack");
  const tarball = join(checkout, readdirSync(checkout).find((name) => name.endsWith(".tgz"))!);
  await succeeds(checkout, join(root, "node_modules/.bin/publint"), "run", tarball, "--strict");
  const cwd = await useAsNewcomer(tarball);

  cpSync(join(root, "test/core/hooks.test-d.ts"), join(cwd, "types.ts"));
  for (const name of ["vitest", "@types"])
    symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
  const strictly = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  await succeeds(cwd, join(root, "node_modules/.bin/tsc"), ...strictly, "types.ts");

  // With these gone, loading any of them would fail.
  for (const name of ["yaml", "@marcbachmann", "@photostructure", "valibot", "commander"]) {
    renameSync(join(cwd, "node_modules", name), join(cwd, name));
  }
  expect(await succeeds(cwd, process.execPath, "memory.mjs")).toBe("Refunded $100.\n");
});

it("builds itself when installed from a git URL", minutes, async () => {
  const checkout = copyOfCheckout();
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "All"]])
    await succeeds(checkout, "git", ...args);
  await useAsNewcomer(`git+file://${checkout}`);
});
