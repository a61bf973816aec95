/** Whether one job of a resource is up, as `steppe status` shows it. */
export interface Health {
  job: string;
  namespace: string;
  version: number;
  /** The number of healthy allocations, without canaries that await promotion. */
  healthy: number;
  wanted: number;
  canaries: number;
  isHealthy: boolean;
  /** What the numbers do not say, such as "stopped". */
  note?: string;
  /** Why the job is not healthy, in lines. */
  causes?: string[];
}
