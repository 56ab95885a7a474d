import { byName } from "./args.js";
import type { Command } from "./command.js";
import { readFd } from "./fd.js";
import { readFind, type Search } from "./find.js";

const readers = byName({ "find gfind bfs": readFind, "fd fdfind": readFd });

/** What the command looks for and does with it, if it is `find` or one of its kind. */
export function searchOf({ program, args }: Command): Search | undefined {
  return readers.get(program)?.(args);
}
