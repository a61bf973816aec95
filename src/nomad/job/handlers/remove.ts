import { ignoring } from "../../../http/errors.ts";
import type { JobContext, JobState } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import { counted } from "../report.ts";
import { addressOf } from "../source/intent.ts";

/** Stops the job. Its allocations may take a while longer, which whatever they hold on to has to wait for. */
export async function removeJob(old: JobState, { client, log }: JobContext): Promise<void> {
  if (!old.deregisterOnDestroy) return;
  const handle = new JobHandle(client, addressOf(old));
  const remove = (job: JobHandle) => (old.purgeOnDestroy ? job.purge() : job.stop());
  await remove(handle);
  if (old.type === "service" || old.type === "system") return;

  const children = (await (old.stopChildren ? handle.children() : handle.children().catch(ignoring(403)))) ?? [];
  const running = children.filter(({ Status }) => Status !== "dead");
  if (old.stopChildren) {
    const doomed = old.purgeOnDestroy ? children : running;
    await Promise.all(doomed.map(({ ID }) => remove(new JobHandle(client, { ...handle.address, id: ID }))));
  } else if (running.length > 0) {
    const names = running.slice(0, 5).map(({ ID }) => ID);
    log.warn(
      `${counted(running.length, "job")} that it launched will keep running (${names.join(", ")}). Set stopChildren to stop them too.`,
    );
  }
}
