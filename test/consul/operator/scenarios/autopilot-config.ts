import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const path = "/v1/operator/autopilot/configuration";

const scenario: ScenarioFactory = (agent) => ({
  type: "AutopilotConfig",
  rows: [
    {
      inputs: {
        cleanupDeadServers: false,
        redundancyZoneTag: "zone",
        disableUpgradeMigration: true,
        upgradeVersionTag: "build",
      },
      stored: {
        CleanupDeadServers: false,
        MaxTrailingLogs: 250,
        RedundancyZoneTag: "zone",
        DisableUpgradeMigration: true,
        UpgradeVersionTag: "build",
      },
    },
    {
      inputs: {
        lastContactThreshold: "1500ms",
        maxTrailingLogs: 500,
        serverStabilizationTime: "60s",
        datacenter: "dc1",
      },
      stored: {
        CleanupDeadServers: true,
        LastContactThreshold: "1.5s",
        MaxTrailingLogs: 500,
        ServerStabilizationTime: "1m0s",
        RedundancyZoneTag: "",
      },
    },
  ],
  stored: () => fetchStored(agent, path),
  drift: async () => agent.api("PUT", path, { ...(await fetchStored(agent, path)), MaxTrailingLogs: 900 }),
  outlivesDelete: true,
});

export default scenario;
