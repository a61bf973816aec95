/** What the operations of one configured provider share. A run of the engine configures a provider once. */
import type { HttpClient } from "./client.ts";
import { Memo } from "./concurrency.ts";
import type { Endpoint } from "./endpoint.ts";

/** Gives all operations of a run the same value, which is made when it is first needed. */
export function perRun<T>(make: () => T): (client: HttpClient) => T {
  const values = new WeakMap<Endpoint, T>();
  return ({ endpoint }) => {
    const value = values.get(endpoint) ?? make();
    values.set(endpoint, value);
    return value;
  };
}

/** Caches what a run asks the server, once for each key. */
export function oncePerRun<T>() {
  const memoOf = perRun(() => new Memo<T>());
  return (client: HttpClient, key: string, ask: () => Promise<T>): Promise<T> => memoOf(client).get(key, ask);
}
