export { getNamespace } from "./get-namespace.ts";
export { getNamespaces } from "./get-namespaces.ts";
export { getRegions } from "./get-regions.ts";
export { getSchedulerPolicy } from "./get-scheduler-policy.ts";
export { namespace } from "./namespace.ts";
export { quoteSpecification } from "./quote-specification.ts";
export { schedulerConfig } from "./scheduler-config.ts";
export { sentinelPolicy } from "./sentinel-policy.ts";
