import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { type LiveSource, pushRequests, statusReporter } from "@/lib/sources/live-source";
import { KubechurnError } from "@/lib/util/errors";
import { AuditStatus } from "./audit-status";
import type { FromListener, ToListener } from "./messages";
import type { Delivery } from "./routes";
import { checkSettings, type IngestSettings, whyAuditIsRefused } from "./settings";

const OBSERVER_SHOWS =
  "It names the object and user of each update that changes nothing; audit would prove the fields.";

/** Serves `/audit` and `/admission` until aborted. Throws if the listener cannot start. */
export async function serveIngest(source: LiveSource & { settings: IngestSettings }): Promise<void> {
  const { sink, signal, log, settings } = source;
  checkSettings(settings);
  const audit = new AuditStatus(source);
  const reportAdmission = statusReporter(source, "admission");
  // The build puts the thread's script beside this module.
  const listener = new Worker(new URL("./ingest-thread.js", import.meta.url), { workerData: settings });

  async function announce(url: string): Promise<void> {
    const refusal = whyAuditIsRefused(settings);
    log.info({ ingest: url }, `Listening for the API server on ${url}`);
    if (refusal) log.warn({}, refusal);
    // The API server may not be configured to call this port, so each source shows as off until its first request.
    await audit.waiting(refusal ?? `Listening on ${url}/audit, but no audit webhook has called yet.`);
    await reportAdmission(
      false,
      `Listening on ${url}/admission, but nothing has arrived: either the observer is not registered, or no update has changed nothing. ${OBSERVER_SHOWS}`,
    );
  }

  async function handleFailedHandshake(problem: string): Promise<void> {
    log.warn({}, problem);
    // The handshake comes before the path, so whether this was an audit batch is not known.
    if (!whyAuditIsRefused(settings))
      await audit.waiting(`Audit events may not be getting through. ${problem}.`);
  }

  async function handleDelivery(id: number, delivery: Delivery): Promise<void> {
    // An admission review carries no time, so the listener gave it this machine's.
    for (const request of delivery.route === "admission" ? delivery.requests : []) {
      request.startedAt += source.client.clock.skew;
      request.endedAt += source.client.clock.skew;
    }
    await pushRequests(source, delivery.requests);
    const answer = (taken: boolean) => listener.postMessage({ id, taken } satisfies ToListener);
    if (delivery.route === "admission") {
      await reportAdmission(true, `The admission observer is reporting. ${OBSERVER_SHOWS}`);
      return answer(true);
    }
    await audit.accepted(delivery.skipped);
    sink.flush().then(
      () => answer(true),
      () => answer(false),
    );
  }

  try {
    const messages: AsyncIterable<FromListener[]> = on(listener, "message", { signal });
    for await (const [message] of messages) {
      if (message?.type === "failed") throw new KubechurnError("bad-input", message.message);
      if (message?.type === "warning") log.warn({}, message.message);
      if (message?.type === "handshake") await handleFailedHandshake(message.message);
      if (message?.type === "listening") await announce(message.url);
      if (message?.type === "refusals") for (const refusal of message.refusals) await audit.refused(refusal);
      if (message?.type === "delivery") await handleDelivery(message.id, message);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await listener.terminate();
  }
}
