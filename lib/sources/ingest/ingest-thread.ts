// The ingest listener has a thread to itself, so that /admission answers at once however busy the recorder is.
import { createServer as createPlainServer } from "node:http";
import { createServer as createTlsServer, Server as TlsServer } from "node:https";
import { isDeepStrictEqual } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "@/lib/util/errors";
import { listen } from "@/lib/util/listen";
import { MINUTE, SECOND } from "@/lib/util/time";
import { isAuthenticated, readCredentials } from "./credentials";
import type { FromListener, ToListener } from "./messages";
import { type Delivery, ingestRoutes, type Refusal } from "./routes";
import { type IngestSettings, whyAuditIsRefused } from "./settings";

const RELOAD_EVERY = 2 * SECOND;
/** Anyone who reaches the port can be refused, so refusals are added up here and cannot flood the recorder. */
const REPORT_REFUSALS_AFTER = SECOND / 4;
const HANDSHAKE_FAULTS: [code: RegExp, message: string][] = [
  [
    /ALERT.*(CERTIFICATE|UNKNOWN_CA)/,
    "A caller did not accept the certificate of --ingest-tls-cert. Check its names, and the authority that the API server was given for it",
  ],
  [/HTTP_REQUEST/, "A caller sent plain HTTP to the ingest port. Give the API server an https:// address"],
];

const post = (message: FromListener) => parentPort?.postMessage(message);
const waiting = new Map<number, (taken: boolean) => void>();
let lastId = 0;

const refusals = new Map<number, Refusal & { count: number }>();

function onRefusal(refusal: Refusal): void {
  if (refusals.size === 0) setTimeout(reportRefusals, REPORT_REFUSALS_AFTER);
  refusals.set(refusal.code, { ...refusal, count: (refusals.get(refusal.code)?.count ?? 0) + 1 });
}

function reportRefusals(): void {
  if (refusals.size > 0) post({ type: "refusals", refusals: [...refusals.values()] });
  refusals.clear();
}

const toldOfHandshakeAt = new Map<string, number>();

function onFailedHandshake({ code = "" }: NodeJS.ErrnoException): void {
  const message = HANDSHAKE_FAULTS.find(([pattern]) => pattern.test(code))?.[1];
  if (!message || performance.now() - (toldOfHandshakeAt.get(message) ?? -MINUTE) < MINUTE) return;
  toldOfHandshakeAt.set(message, performance.now());
  post({ type: "handshake", message });
}

function deliver(delivery: Delivery): Promise<boolean> {
  // The status follows the latest batch, so earlier refusals must arrive first.
  if (delivery.route === "audit") reportRefusals();
  const id = ++lastId;
  post({ type: "delivery", id, ...delivery });
  return new Promise((resolve) => waiting.set(id, resolve));
}

async function serve(settings: IngestSettings): Promise<void> {
  let credentials = readCredentials(settings);
  const routes = ingestRoutes({
    auditRefusal: whyAuditIsRefused(settings),
    isAuthenticated: (request) => isAuthenticated(request, credentials),
    deliver,
    onRefusal,
  });
  // A client without a certificate must still reach /admission, so /audit checks for itself.
  const clients = { requestCert: settings.clientCa !== undefined, rejectUnauthorized: false };
  const server = credentials.tls
    ? createTlsServer({ ...credentials.tls, ...clients }, routes)
    : createPlainServer(routes);
  server.on("tlsClientError", onFailedHandshake);
  // Longer than the API server keeps an idle connection, so that it never sends on one that is closing.
  server.keepAliveTimeout = 120 * SECOND;
  const address = await listen(server, settings.host, settings.port, "--ingest-host and --ingest-port");
  post({ type: "listening", url: `${credentials.tls ? "https" : "http"}://${address}` });

  let lastWarning = "";
  setInterval(() => {
    try {
      const renewed = readCredentials(settings);
      const changed = renewed.tls && !isDeepStrictEqual(renewed.tls, credentials.tls);
      if (renewed.tls && changed && server instanceof TlsServer) server.setSecureContext(renewed.tls);
      credentials = renewed;
      lastWarning = "";
    } catch (error) {
      if (messageOf(error) === lastWarning) return;
      lastWarning = messageOf(error);
      post({ type: "warning", message: `${lastWarning}; the ingest listener keeps what it had` });
    }
  }, RELOAD_EVERY);
}

parentPort?.on("message", ({ id, taken }: ToListener) => {
  waiting.get(id)?.(taken);
  waiting.delete(id);
});
await serve(workerData).catch((error) => post({ type: "failed", message: messageOf(error) }));
