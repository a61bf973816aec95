/** What a watchdog runs when a server's owner has ended without stopping it. */
import { endServer } from "./processes.ts";

const [pid, directory, graceMs] = process.argv.slice(2);
if (directory) await endServer(Number(pid), directory, Number(graceMs));
