/** Text as people save it, read it and paste it into a terminal. */

/** Editors on Windows begin a file with a byte order mark, which Node.js keeps when it reads the file. */
export const withoutBom = (text: string): string => (text.startsWith("\uFEFF") ? text.slice(1) : text);

/** One word of a POSIX shell's command, quoted only where it has to be. */
export const shellWord = (text: string): string =>
  /^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
