export { autopilotConfig } from "./autopilot-config.ts";
export { certificateAuthority } from "./certificate-authority.ts";
export { getAgentConfig } from "./get-agent-config.ts";
export { getAgentSelf } from "./get-agent-self.ts";
export { getAutopilotHealth } from "./get-autopilot-health.ts";
