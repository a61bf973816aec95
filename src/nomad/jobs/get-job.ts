import * as f from "../../model/fields.ts";
import { namespaceField } from "../client/namespaced.ts";
import { defineFunction } from "../define.ts";
import { JobHandle } from "./handle.ts";
import { summarize, summary } from "./summary.ts";

export const getJob = defineFunction({
  name: "getJob",
  description: "Reads a job's summary.",
  example: { jobId: "web" },
  inputs: { jobId: f.string("The job's ID.").required(), namespace: namespaceField },
  outputs: {
    ...summary,
    name: f.string("The job's name."),
    modifyIndex: f.integer("The Raft index at which anything about the job last changed."),
    jobModifyIndex: f.integer("The Raft index at which its specification last changed."),
  },

  async call({ jobId, namespace }, { client }) {
    const job = await new JobHandle(client, { id: jobId, namespace }).get();
    const { ID: id, Name: name, ModifyIndex: modifyIndex, JobModifyIndex: jobModifyIndex } = job;
    return { ...summarize(job), id, name, modifyIndex, jobModifyIndex };
  },
});
