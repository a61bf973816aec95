/** The last of a URN's types. Those before it are its parents'. */
export const typeIn = (urn: string): string => urn.split("::")[2]?.split("$").at(-1) ?? "";

export const nameIn = (urn: string): string => urn.split("::").slice(3).join("::");

export const stackIn = (urn: string): string => urn.split("::")[0]?.replace("urn:pulumi:", "") ?? "";

/** As `<project>/<stack>`, in one word. */
export const stackNameIn = (urn: string): string =>
  [urn.split("::")[1] ?? "", stackIn(urn)].map(encodeURIComponent).join("/");
