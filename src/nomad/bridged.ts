import type { Bridged } from "../model/package.ts";

const singular = `
  alloweds audiences boundIssuers consulConfigs cpus denieds discoveryCaPems disks memories nodePoolConfigs
  periodicConfigs schedulerConfigs updateStrategies vaultConfigs Job.tasks getJob.tasks AclRole.policies AclToken.roles
  CsiVolume.capabilities CsiVolumeRegistration.capabilities ExternalVolume.capabilities Volume.capabilities
  DynamicHostVolume.capabilities DynamicHostVolumeRegistration.capabilities getDynamicHostVolume.capabilities
  DynamicHostVolume.constraints DynamicHostVolumeRegistration.constraints getDynamicHostVolume.constraints
  required.topologies preferred.topologies`;

export const bridged: Bridged = {
  additions: {
    members: ["VariableItem", "JobDispatch", "AclBootstrap", "getService", "getServices"],
    inputs: {
      Job: ["spec", "namespace", "waitFor", "promote", "runOnce", "triggers", "stopChildren", "preserveResources"],
      Provider: ["waitForReady", "caPath", "tlsServerName"],
    },
  },
  terraformNames: {
    singular: singular.trim().split(/\s+/),
    irregular: { QuoteSpecification: "quota_specification", getSchedulerPolicy: "scheduler_config" },
  },
};
