import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { machineAuthorities } from "./trust";

type Call = { method?: string; headers: Record<string, string>; body?: string | null; signal?: AbortSignal };

const WITHOUT_BODY = [204, 205, 304];

/** Like `fetch`, which cannot be told to trust the machine's authorities. It follows no redirect. */
export async function fetchOverTls(url: string, { method, headers, body, signal }: Call): Promise<Response> {
  function fail(error: unknown): never {
    throw signal?.aborted ? signal.reason : error;
  }
  const trust = { ca: machineAuthorities(), allowPartialTrustChain: true };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers: { ...headers, "accept-encoding": "gzip" }, signal, ...trust }, resolve)
      .on("error", reject)
      .end(body ?? undefined);
  }).catch(fail);

  const { statusCode: status = 500 } = response;
  if (WITHOUT_BODY.includes(status)) {
    response.resume();
    return new Response(null, { status });
  }
  const isGzipped = response.headers["content-encoding"] === "gzip";
  const chunks = (isGzipped ? pipeline(response, createGunzip(), () => {}) : response)[
    Symbol.asyncIterator
  ]();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next().catch(fail);
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void response.destroy(),
  });
  const pairs = Object.entries(response.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  return new Response(stream, { status, headers: pairs });
}
