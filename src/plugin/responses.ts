/** Builds the protocol's answers from plain values. */
import { Metadata, type ServerErrorResponse, status } from "@grpc/grpc-js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import statuses from "@pulumi/pulumi/proto/status_pb.js";
import anys from "google-protobuf/google/protobuf/any_pb.js";
import type { Change } from "../model/diff.ts";
import { formatPath } from "../model/path.ts";
import type { Bag } from "../model/value.ts";
import { Failure, reasonFor, shorten } from "./errors.ts";
import { encode } from "./wire.ts";

/** No failure names its property, since the engine would then print the whole value. The reason starts with it. */
export const checkFailures = (problems: string[]) => problems.map((reason) => new pb.CheckFailure().setReason(reason));

export const checkResponse = ({ inputs, problems }: { inputs: Bag; problems: string[] }) =>
  new pb.CheckResponse().setInputs(encode(inputs)).setFailuresList(checkFailures(problems));

export function diffResponse({ changes, deleteFirst = false }: { changes: Change[]; deleteFirst?: boolean }) {
  const { Kind } = pb.PropertyDiff;
  const kinds = {
    add: [Kind.ADD, Kind.ADD_REPLACE],
    update: [Kind.UPDATE, Kind.UPDATE_REPLACE],
    delete: [Kind.DELETE, Kind.DELETE_REPLACE],
  } as const;
  const topKeys = (some: Change[]) => [...new Set(some.map(({ path }) => String(path[0])))];
  const response = new pb.DiffResponse()
    .setChanges(changes.length > 0 ? pb.DiffResponse.DiffChanges.DIFF_SOME : pb.DiffResponse.DiffChanges.DIFF_NONE)
    .setDiffsList(topKeys(changes))
    .setReplacesList(topKeys(changes.filter((change) => change.replaces)))
    .setDeletebeforereplace(deleteFirst)
    .setHasdetaileddiff(true);
  for (const { path, kind, replaces } of changes) {
    // The engine cannot read a step that is empty or ends in a backslash, so the change goes to the parent.
    const end = path.findIndex((step) => step === "" || String(step).endsWith("\\"));
    const detail = new pb.PropertyDiff().setKind(kinds[end < 0 ? kind : "update"][replaces ? 1 : 0]);
    response.getDetaileddiffMap().set(formatPath(end < 0 ? path : path.slice(0, end)), detail);
  }
  return response;
}

export function errorResponse(error: unknown): Partial<ServerErrorResponse> {
  const details = shorten(reasonFor(error)).toWellFormed();
  const metadata = new Metadata();
  if (error instanceof Failure && error.partial) {
    const { id, outputs } = error.partial;
    const saved = new pb.ErrorResourceInitFailed().setId(id).setProperties(encode(outputs)).setReasonsList([details]);
    const packed = new anys.Any();
    packed.pack(saved.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
    const trailer = new statuses.Status().setCode(status.UNKNOWN).setMessage(details).setDetailsList([packed]);
    metadata.set("grpc-status-details-bin", Buffer.from(trailer.serializeBinary()));
  }
  return { code: status.UNKNOWN, details, metadata };
}
