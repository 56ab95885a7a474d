export interface Finding {
  start: number;
  end: number;
  kind: string;
}

/** Every repetition is bounded, so that a scan takes linear time on any text. */
const patterns = {
  email: /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  // A bare run of digits is more often an id or a time than a phone, so it takes a plus or separators.
  phone:
    /(?<![\w+]|\d[.-])(?:\+[1-9](?:[ .()-]{0,2}\d){7,14}|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})(?!\w|[.-]\d)/g,
  card: /(?<!\w|\d[.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?!\w)/g,
};

export function findPersonalData(text: string, kind: keyof typeof patterns): Finding[] {
  if (kind === "email" && !text.includes("@")) return [];
  const matches = [...text.matchAll(patterns[kind])].filter(([found]) => kind !== "card" || passesLuhn(found));
  return matches.map((match) => ({ start: match.index, end: match.index + match[0].length, kind }));
}

function passesLuhn(card: string): boolean {
  const digits = [...card.replace(/\D/g, "")].reverse().map(Number);
  const sum = digits.reduce((total, digit, at) => total + (at % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit), 0);
  return sum % 10 === 0;
}
