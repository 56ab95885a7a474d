import { byName, parseArgs } from "./args.js";
import type { Effect } from "./command.js";

type Reader = (args: readonly string[]) => Effect[];

function writes(archive: string | undefined, removed: readonly string[] = []): Effect[] {
  const deletions = removed.map((word): Effect => ({ kind: "delete", word, recursive: true }));
  return archive === undefined ? deletions : [{ kind: "overwrite", word: archive }, ...deletions];
}

const tarLetters = "bCfFgHIKLNTVX";
const tarFlags = `-${[...tarLetters].join(" -")} --file --directory --exclude --exclude-from --files-from --transform`;

/** In `tar cfb a.tar 20`, the letters come first and their values follow in order. */
function withDashes([letters = "", ...rest]: readonly string[]): string[] {
  if (!/^[a-zA-Z]{1,32}$/.test(letters)) return [letters, ...rest];
  const flags = [...letters].flatMap((one) => [`-${one}`, ...rest.splice(0, Number(tarLetters.includes(one)))]);
  return [...flags, ...rest];
}

const tar: Reader = (args) => {
  const { operands, has, value } = parseArgs(withDashes(args), tarFlags);
  if (!has("-c", "-r", "-u", "-A", "--create", "--append", "--update", "--concatenate", "--delete")) return [];
  const folder = value("-C", "--directory");
  const removed = has("--remove-files") ? operands : [];
  return writes(
    value("-f", "--file"),
    removed.map((path) => (folder === undefined || path[0] === "/" ? path : `${folder}/${path}`)),
  );
};

const zip: Reader = (args) => {
  const patternsAt = args.findIndex((arg) => /^(-[ix]|--(in|ex)clude)$/.test(arg));
  const { operands, has } = parseArgs(patternsAt < 0 ? args : args.slice(0, patternsAt), "-b -n -P -t -Z");
  return writes(operands[0], has("-m", "--move") ? operands.slice(1) : []);
};

const sevenZip: Reader = (args) => {
  const [action = "", archive, ...files] = parseArgs(args).operands;
  return /^[adu]$/.test(action) ? writes(archive, args.includes("-sdel") ? files : []) : [];
};

/** A program that writes to the file under one of `outputs`, in the mode that one of `modes` chooses. */
function toFlag(outputs: string, modes?: string): Reader {
  return (args) => {
    const { has, value } = parseArgs(args, outputs);
    return modes === undefined || has(...modes.split(" ")) ? writes(value(...outputs.split(" "))) : [];
  };
}

/** The archive or image that each program writes, and the files that it removes once they are in. */
export const archivers = byName<Reader>({
  "tar gtar bsdtar": tar,
  zip,
  "7z 7za 7zr 7zz": sevenZip,
  cpio: toFlag("-O -F --file", "-o --create"),
  pax: toFlag("-f", "-w"),
  "zstd mkisofs genisoimage pv sort": toFlag("-o --output"),
  "ddrescue mksquashfs": (args) => writes(parseArgs(args, "-b -c -i -o -r -s").operands[1]),
});
