/** Finds random text that nothing marks as public. */

/** Entropy cannot judge a shorter text, and no known form of secret is shorter. */
export const SHORTEST_TOKEN = 20;
const TOKEN = new RegExp(String.raw`(?<![\w+/-])[\w+/-]{${SHORTEST_TOKEN},8192}(?![\w+/-])={0,2}`, "g");
const PUBLIC_BLOCK = /-----BEGIN (?![A-Z ]{0,20}PRIVATE)[A-Z\d ]{1,40}-----[^-]*/g;
/** The labels that come before random text that is no secret. */
const PUBLIC_LABEL =
  /(sha\d*|md5|checksum|digest|hash|fingerprint|commit|revision|version|etag|ssh-\w+|nistp\d+|pub(lic)?.?key|(\b|_|(?<=[a-z])(?=I))(uu)?ids?)\W{0,12}$/i;

/** `name` is what the whole text is called. */
export function byEntropy(text: string, name: string): { start: number; end: number }[] {
  const rest = text.replace(PUBLIC_BLOCK, (block) => " ".repeat(block.length));
  return [...rest.matchAll(TOKEN)].flatMap(({ 0: token, index: start }) => {
    const before = start === 0 ? name : rest.slice(Math.max(0, start - 40), start);
    return looksRandom(token) && !PUBLIC_LABEL.test(before) ? [{ start, end: start + token.length }] : [];
  });
}

const classOf = (character: string) => (character <= "9" ? "digit" : character <= "Z" ? "upper" : "lower");

/** Random text has many different characters, and goes between capitals, small letters and digits more often than words do. */
function looksRandom(token: string): boolean {
  // Forty hexadecimal digits are a Git commit.
  if (/^[\da-f]+$/i.test(token)) return token.length >= 32 && token.length !== 40 && entropyOf(token) >= 3;
  const [classes, runs] = [new Set<string>(), token.match(/[A-Z]+|[a-z]+|\d+/g) ?? []];
  for (const run of runs) classes.add(classOf(run.charAt(0)));
  const separators = token.match(/[_/-]/g)?.length ?? 0;
  const changes = (runs.length - separators) / token.length;
  // A name with a number or a digest in it has one case, and separators.
  const isMixed = classes.has("upper") && classes.has("lower");
  return entropyOf(token) >= 3.7 && (isMixed ? changes >= 0.43 : separators === 0 && changes >= 0.25);
}

/** Shannon entropy, in bits for each character. */
function entropyOf(token: string): number {
  const shares = [...Map.groupBy(token, (character) => character).values()].map(({ length }) => length / token.length);
  return shares.reduce((sum, share) => sum - share * Math.log2(share), 0);
}
