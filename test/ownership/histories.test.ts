/** Plays random histories through the real Pulumi CLI. `STEPPE_HISTORIES` sets how many, and `STEPPE_SEED` which. */
import { expect, test } from "vitest";
import { buildStandalone } from "../../scripts/build/standalone.ts";
import { say } from "../../scripts/run.ts";
import { playBatch } from "./histories/batch.ts";

const MOST_IN_A_BATCH = 250;

const histories = Number(process.env.STEPPE_HISTORIES ?? 240);
const firstSeed = Number(process.env.STEPPE_SEED ?? 0);
const batches = process.env.STEPPE_HISTORIES ? Math.ceil(histories / MOST_IN_A_BATCH) : 2;
const size = Math.ceil(histories / batches);
const plugins = process.env.STEPPE_BIN ?? (await buildStandalone());

test.concurrent.for(Array.from({ length: batches }, (_, at) => firstSeed + at))(
  `${size} histories of seed %i break no rule`,
  { timeout: 3_600_000 },
  async (seed) => {
    const { faults, steps, honest, refused } = await playBatch(seed, size, plugins).catch((error) => {
      say(`Seed ${seed}: ${error.message}`);
      throw error;
    });
    const tally = `${size} histories, ${steps} steps, ${honest} honest, ${refused} refused, ${faults.length} faults`;
    if (process.env.STEPPE_HISTORIES) say([`Seed ${seed}: ${tally}`, ...faults].join("\n\n"));
    const replay = `STEPPE_SEED=${seed} STEPPE_HISTORIES=${size} plays this batch again.`;
    expect(faults.length, `${faults[0]}\n${replay}\nFaults`).toBe(0);
    // A search in which nothing is honest, or nothing is refused, would pass whatever the providers did.
    expect(honest).toBeGreaterThan(steps / 5);
    expect(refused).toBeGreaterThan(0);
  },
);
