import { once } from "node:events";
import { createServer } from "node:https";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { connectToServer } from "@/lib/api/client";
import { writeChain } from "@/test/support/certificate";
import { emptyFolder } from "@/test/support/store";

const company = writeChain(emptyFolder(), "company");
const server = createServer(company.presented, ({ url }, response) => {
  if (url === "/moved") response.writeHead(302, { location: "/" }).end();
  else if (url === "/empty") response.writeHead(204).end();
  else if (url === "/slow") response.write("{");
  else if (url === "/cut") response.write("{", () => response.destroy());
  else response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("[1]"));
});
const request = (url: string, init?) =>
  connectToServer({ server: `https://127.0.0.1:${server.address().port}` }).request(url, init);

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());
afterEach(() => vi.unstubAllEnvs());

test("--server refuses an unknown authority, and says where to name it", async () => {
  await expect(request("/")).rejects.toThrow(/certificate.*SSL_CERT_FILE/);
});

test.for(["root", "intermediate"])("--server trusts the %s in SSL_CERT_FILE", async (link) => {
  vi.stubEnv("SSL_CERT_FILE", company[link].certFile);
  expect(await (await request("/")).json()).toEqual([1]);
});

test("over TLS too, a redirect, an empty answer, a cut and a timeout are told apart", async () => {
  vi.stubEnv("SSL_CERT_FILE", company.root.certFile);
  await expect(request("/moved")).rejects.toThrow("wants a login");
  expect((await request("/empty")).status).toBe(204);
  await expect(request("/cut").then((answer) => answer.text())).rejects.toThrow();
  const stop = new AbortController();
  const slow = await request("/slow", { signal: stop.signal });
  stop.abort(new DOMException("late", "TimeoutError"));
  await expect(slow.text()).rejects.toMatchObject({ name: "TimeoutError" });
});
