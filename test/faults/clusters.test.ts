import { describe, expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { hcl, update } from "../nomad/jobs/jobs.ts";
import { stopAfterAll } from "../support/agents.ts";
import { makeCertificates } from "../support/certificates.ts";
import { startConsulCluster, startNomadCluster } from "../support/cluster.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";
import { type Product, useCatalogue } from "./catalogue.ts";
import { runCrashes } from "./crash.ts";
import { runRound, type Site } from "./storm.ts";
import { Weather } from "./weather.ts";

/** Rounds go on until each cluster has met this many faults. */
const faults = Number(process.env.STEPPE_FAULTS ?? 1);
const seed = process.env.STEPPE_SEED ?? "1";
const timeout = 400_000 + faults * 2000;

const [tls, bin] = await Promise.all([stopAfterAll(makeCertificates()), process.env.STEPPE_BIN ?? buildExecutables()]);

async function useSite(product: Product): Promise<Site> {
  const cluster = await stopAfterAll((product === "nomad" ? startNomadCluster : startConsulCluster)(tls));
  const proxy = await stopAfterAll(startProxy(cluster, { tls }));
  return { product, cluster, proxy, entries: await useCatalogue(product, cluster) };
}

const startProvider = ({ product, proxy }: Site) =>
  Provider.start(product, { ...settingsFor(product, proxy), caFile: tls.caFile }, { bin });

const sites = await Promise.all([useSite("nomad"), useSite("consul")]);

// The two clusters work side by side, and each takes one test at a time.
describe.concurrent.each(sites)("a $product cluster", (site) => {
  const options = { concurrent: false, timeout };

  // First, while no server has been restarted, so that a failure here is not left over from an election.
  test("agrees with the state after the provider is killed, or says how to get there", options, () =>
    runCrashes(site, () => startProvider(site)),
  );

  test("agrees with the state after faults, a new leader, and one more run", options, async () => {
    await using provider = await startProvider(site);
    const weather = new Weather(seed);
    for (let round = 1; weather.total < faults; round++) await runRound(site, provider, weather, round);
    if (process.env.STEPPE_FAULTS) console.log(`${site.product}: ${weather.total} faults`, weather.injected);
  });

  if (site.product !== "nomad") return;
  test("keeps a job whose wait is cancelled, and the next run resumes the wait", options, async () => {
    await using provider = await startProvider(site);
    const slow = update().replace("100ms", "3s");
    const inputs = { jobspec: hcl("cancelled", { job: slow }), waitFor: "healthy", purgeOnDestroy: true };
    const job = provider.resource("Job");
    // The cancel comes with the first request after the job is stored, so the wait never hears a verdict.
    const isStored = async () => (await site.cluster.fetch("GET", "/v1/job/cancelled")).ok;
    site.proxy.fault = async () => void ((await isStored()) && (await provider.cancel()));
    await expect(job.up(inputs)).rejects.toThrow("cancelled");
    site.proxy.fault = undefined;
    expect(job.saved).toMatchObject({ id: "cancelled", isPartial: true });

    await provider.configure();
    await job.up(inputs);
    expect(await site.cluster.api("GET", "/v1/job/cancelled")).toMatchObject({ Version: 0, Stable: true });
    await job.destroy();
  });
});
