import { Provider } from "../support/driver.ts";

export const tokenKey = { nomad: "secretId", consul: "token" };

/** Lists the ACL policies with these settings and variables, which takes a working connection and a good token. */
export async function connectWith(name: "nomad" | "consul", settings, env = {}): Promise<"connected"> {
  await using provider = await Provider.start(name, settings, { env });
  await provider.list("AclPolicy");
  return "connected";
}
