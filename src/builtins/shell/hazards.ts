import { type Args, byName, parseArgs } from "./args.js";
import type { Command, Verdict } from "./command.js";
import { inlineCode } from "./interpreters.js";
import { gitFlags } from "./launches.js";
import { DOWNLOAD, STAR, show, startsUnknown, UNKNOWN } from "./marks.js";

export const denial = (reason: string): Verdict => ({ decision: "deny", reason });
export const question = (reason: string): Verdict => ({ decision: "ask", reason });

type GitRule = (args: Args, words: readonly string[]) => Verdict | false;

const loses = "discards uncommitted work for good. Commit it or use `git stash` instead.";

function discards(subcommand: string, paths: readonly string[]): Verdict | false {
  if (paths.some((path) => /^(\.\/?|:\/|\*)$/.test(path) || path === STAR)) {
    return denial(`\`git ${subcommand}\` of the whole tree ${loses}`);
  }
  return paths.length > 0 && question(`\`git ${subcommand}\` discards the changes to ${show(paths.join(" "))}.`);
}

const gitRules = byName<GitRule>({
  reset: ({ has, operands }) => {
    if (has("--hard")) return denial(`\`git reset --hard\` ${loses}`);
    const unclear = !has("--soft", "--mixed") && operands[0] === UNKNOWN;
    return unclear && question("Cannot tell whether this `git reset` is a hard one.");
  },
  "read-tree": ({ has }) => has("--reset") && has("-u") && denial(`\`git read-tree --reset -u\` ${loses}`),
  clean: ({ has }) =>
    !has("-n", "--dry-run") && denial("`git clean` deletes untracked files for good. List them with `git clean -n`."),
  push: ({ has, operands }) => {
    if (has("-n", "--dry-run")) return false;
    if (has("-f", "--force", "--mirror") || operands.some((ref) => ref[0] === "+")) {
      return denial("A forced push overwrites history on the remote. Push to a new branch instead.");
    }
    if (has("--force-with-lease")) return question("A forced push with a lease rewrites history on the remote.");
    const deletes = has("-d", "--delete", "--prune") || operands.some((ref) => /^:./.test(ref));
    return deletes && question("This push deletes a branch or a tag on the remote.");
  },
  checkout: ({ has, operands }, words) => {
    if (has("-f", "--force")) return denial(`\`git checkout --force\` ${loses}`);
    const named = words.includes("--") ? words.slice(words.indexOf("--") + 1) : operands.filter((it) => it === ".");
    return !has("--ours", "--theirs") && discards("checkout", named);
  },
  restore: ({ has, operands }) => (!has("-S", "--staged") || has("-W", "--worktree")) && discards("restore", operands),
  switch: ({ has }) => has("-f", "--force", "--discard-changes") && denial(`\`git switch --force\` ${loses}`),
  stash: ({ operands: [action] }) =>
    action === "clear"
      ? denial("`git stash clear` deletes every stash for good.")
      : action === "drop" && question("`git stash drop` deletes stashed work."),
  branch: ({ has }) =>
    (has("-D") || (has("-d", "--delete") && has("-f", "--force"))) &&
    question("This deletes a branch that may not be merged."),
  worktree: ({ has, operands }) =>
    operands[0] === "remove" && has("-f", "--force") && question("This removes a worktree with its uncommitted work."),
  reflog: ({ operands: [action] }) =>
    (action === "expire" || action === "delete") && question("This erases the log that lost commits are found by."),
  gc: ({ value }) => /^(now|all)$/.test(value("--prune") ?? "") && question("This deletes unreachable commits now."),
  "update-ref": ({ has }) => has("-d") && question("This deletes a branch or a tag, merged or not."),
  "filter-branch filter-repo": () => question("This rewrites the repository's whole history."),
});

function git(args: readonly string[]): Verdict | false {
  const [subcommand = "", ...words] = parseArgs(args, gitFlags, true).operands;
  if (startsUnknown(subcommand)) return question("Cannot tell which `git` command would run.");
  const parsed = parseArgs(words, "-e -o -s -m -b -B --exclude --source --push-option --message");
  return !parsed.flags.has("--help") && (gitRules.get(subcommand)?.(parsed, words) ?? false);
}

function erasesDisk({ program, args }: Command): boolean {
  if (args.length === 0 || args.some((arg) => /^(--help|--version)$/.test(arg))) return false;
  if (/^(mkfs(\..*)?|newfs(_.*)?|mke2fs|mkswap|mkdosfs|blkdiscard|lvremove|vgremove|pvremove)$/.test(program))
    return true;
  if (/^([cs]?fdisk|s?gdisk|parted)$/.test(program)) {
    return !args.some((arg) => /^(-[a-z]?[lp][a-z]?|--list|--dump|--print)$/.test(arg)) && args.at(-1) !== "print";
  }
  if (program === "wipefs") return parseArgs(args).has("-a", "--all", "-o", "--offset");
  if (program === "diskutil") return /^(erase|zero|random|secureErase|partition|reformat)/i.test(args[0] ?? "");
  if (program === "cryptsetup") return args.some((arg) => /^(luksFormat|luksErase|erase)$/.test(arg));
  return (program === "zfs" || program === "zpool") && args[0] === "destroy";
}

const reachesOut =
  /(?<!platform\.)\bsystem( ?\(| ["'$@])|\b(popen|subprocess|child_process|shell_exec|passthru|rmtree|rmSync|rm_rf?|remove_tree)\b/;

function otherLanguage(command: Command): Verdict | false {
  const { program, args } = command;
  const unclear = () => question(`Cannot tell what this ${show(program)} code would run or delete.`);
  if (/^[gmn]?awk$/.test(program)) return args.some((arg) => /\bsystem ?\(|\| ?"(ba)?sh"/.test(arg)) && unclear();
  const code = inlineCode(command)?.trim();
  if (code === DOWNLOAD) return denial(`This gives a download straight to ${show(program)} to run.`);
  return code !== undefined && (code === UNKNOWN || reachesOut.test(code)) && unclear();
}

/** What is dangerous in a command whatever paths it names. */
export function hazardOf(command: Command): Verdict | undefined {
  const { program, args } = command;
  if (program === "git") return git(args) || undefined;
  if (erasesDisk(command)) return denial(`${show(program)} erases or repartitions a disk.`);
  if (program === "crontab" && parseArgs(args, "-u").has("-r")) return denial("`crontab -r` deletes every cron job.");
  return otherLanguage(command) || undefined;
}
