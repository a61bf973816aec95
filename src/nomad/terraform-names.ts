import type { TerraformNames } from "../model/package.ts";

const singular = `
  alloweds audiences boundIssuers consulConfigs cpus denieds discoveryCaPems disks memories nodePoolConfigs
  periodicConfigs schedulerConfigs updateStrategies vaultConfigs Job.tasks getJob.tasks AclRole.policies AclToken.roles
  CsiVolume.capabilities CsiVolumeRegistration.capabilities ExternalVolume.capabilities Volume.capabilities
  DynamicHostVolume.capabilities DynamicHostVolumeRegistration.capabilities getDynamicHostVolume.capabilities
  DynamicHostVolume.constraints DynamicHostVolumeRegistration.constraints getDynamicHostVolume.constraints
  required.topologies preferred.topologies`;

export const terraformNames: TerraformNames = {
  singular: singular.trim().split(/\s+/),
  irregular: { QuoteSpecification: "quota_specification", getSchedulerPolicy: "scheduler_config" },
};
