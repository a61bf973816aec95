import { expect, test } from "vitest";
import { freePort } from "../support/agents.ts";
import { Provider } from "../support/driver.ts";
import { OVERSIZED } from "./oversized.ts";

test.each(OVERSIZED)(
  "%s: refused by the limit's name, before any request",
  async (_, product, type, inputs, refusal) => {
    await using provider = await Provider.start(product, { address: `http://127.0.0.1:${await freePort()}` });
    await expect(provider.resource(type).check(inputs())).rejects.toThrow(refusal);
  },
);
