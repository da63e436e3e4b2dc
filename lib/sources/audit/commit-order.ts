import { readMetadata } from "@/lib/kube/documents";
import type { WriteRequest } from "@/lib/model/request";
import { isOlderVersion } from "@/lib/util/kube-object";
import { SECOND } from "@/lib/util/time";

/** Requests this far apart still count as overlapping: some exports have coarse times, and clocks differ. */
const SLACK = SECOND;
const MAX_AHEAD = 256;

type Waiting = { request: WriteRequest; uid: string | undefined; resourceVersion: string };

/** Overlapping requests may commit in another order than they began, which their resourceVersions reveal. */
export function* inCommitOrder(requests: Iterable<WriteRequest>): Generator<WriteRequest> {
  const waiting: Waiting[] = [];
  for (const request of requests) {
    for (let first = waiting[0]; first; first = waiting[0]) {
      if (first.request.endedAt + SLACK >= request.startedAt && waiting.length < MAX_AHEAD) break;
      waiting.shift();
      yield first.request;
    }
    const { uid, resourceVersion = "" } = readMetadata(request.answered);
    const successor = waiting.findIndex(
      (other) =>
        uid !== undefined &&
        other.uid === uid &&
        other.request.name === request.name &&
        isOlderVersion(resourceVersion, other.resourceVersion),
    );
    waiting.splice(successor < 0 ? waiting.length : successor, 0, { request, uid, resourceVersion });
  }
  for (const { request } of waiting) yield request;
}
