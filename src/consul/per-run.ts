import type { ConsulClient, ConsulConnection } from "./client.ts";

/** Gives all operations of one configured provider the same value, which is made when it is first needed. */
export function perRun<T>(make: () => T): (client: ConsulClient) => T {
  const values = new WeakMap<ConsulConnection, T>();
  return ({ connection }) => {
    const value = values.get(connection) ?? make();
    values.set(connection, value);
    return value;
  };
}
