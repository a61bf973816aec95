/** Variables that would point a client at the user's own cluster or Pulumi account. */
const isClusterVariable = (name: string) => /^(NOMAD|CONSUL|VAULT|PULUMI)_/.test(name);

export function withoutClusterVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isClusterVariable(name)));
}

/** For a process that passes its whole environment on to children, as the Automation API does. */
export function forgetClusterVariables(): void {
  for (const name of Object.keys(process.env).filter(isClusterVariable)) delete process.env[name];
}
