import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { format, stripVTControlCharacters } from "node:util";
import { KubechurnError, messageOf } from "@/lib/util/errors";
import type { Log } from "@/lib/util/log";
import { SECOND } from "@/lib/util/time";
import type { Guard } from "./access";
import { type ApiHandler, type ApiReply, errorReply, isApiAddress, serveApi } from "./api";
import type { ExportHandler } from "./exports";
import type { createMcpEndpoint } from "./mcp-endpoint";
import { packagePath } from "./package-path";
import { setDataHeaders, setPageHeaders } from "./security-headers";

const development = process.env.KUBECHURN_DEV === "1";

/** Next writes to the console, which would put stray lines among the JSON ones. */
function captureConsole(log: Log): void {
  const to =
    (level: keyof Log) =>
    (...parts: unknown[]) =>
      log[level]({}, stripVTControlCharacters(format(...parts)));
  Object.assign(console, { log: to("debug"), info: to("debug"), warn: to("warn"), error: to("error") });
}

async function startNext(httpServer: Server, dir: string) {
  Object.assign(process.env, {
    NODE_ENV: development ? "development" : "production",
    NEXT_TELEMETRY_DISABLED: "1",
  });
  const { default: next } = await import("next");
  // Next handles WebSocket upgrades on the server that it is given, bypassing the guard. Only hot reload needs them.
  const app = next({
    dev: development,
    dir,
    quiet: true,
    httpServer: development ? httpServer : createServer(),
  });
  await app.prepare();
  return app.getRequestHandler();
}

/** JSON errors where Next would send HTML or a 500, or (for its disabled image route) write a cache to disk. */
function refuseAddress(url = ""): ApiReply | undefined {
  const [path = ""] = url.split("?");
  if (/^\/(_next\/image|api(?!\/v1\/.)(\/|$))/.test(path)) {
    return errorReply(404, "not-found", `There is no route ${path}; /api/v1/openapi.json lists them`);
  }
  try {
    decodeURIComponent(path);
    return undefined;
  } catch {
    return errorReply(400, "bad-request", `${path} is not valid percent-encoding`);
  }
}

/** The dashboard's server, ready but not yet listening: the guard, then the API or Next. */
export async function createDashboard(
  guard: Guard,
  answer: ApiHandler,
  log: Log,
  serveExport: ExportHandler,
): Promise<Server> {
  // Longer than clients and proxies keep an idle connection. At Node's 5 s, one that they reuse may just have been closed.
  const server = createServer({ keepAliveTimeout: 75 * SECOND });
  if (!development) captureConsole(log);
  const dir = packagePath(development ? "" : "dist/web");
  if (!existsSync(dir))
    throw new KubechurnError("bad-input", 'the dashboard is not built; run "npm run build"');
  // Next takes a second and much memory to start, which one who only calls the API need not pay.
  let next: ReturnType<typeof startNext> | undefined;
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    next ??= startNext(server, dir);
    return (await next)(request, response);
  }
  // Loaded by the first call, so that the MCP SDK takes no memory where nobody uses it.
  let mcp: Promise<ReturnType<typeof createMcpEndpoint>> | undefined;
  const serveMcp = async (request: IncomingMessage, response: ServerResponse) => {
    mcp ??= import("./mcp-endpoint").then((module) => module.createMcpEndpoint(answer, log));
    return (await mcp)(request, response);
  };
  function handlerOf(url = "") {
    if (/^\/api\/v1\/export\/?(\?|$)/.test(url)) return serveExport;
    if (/^\/mcp\/?(\?|$)/.test(url)) return serveMcp;
    if (!isApiAddress(url)) return handle;
    return (request: IncomingMessage, response: ServerResponse) => serveApi(request, response, answer);
  }
  return server.on("request", (request, response) => {
    setDataHeaders(response);
    if (!isApiAddress(request.url)) setPageHeaders(request, response, development);
    const refusal = guard(request) ?? refuseAddress(request.url);
    if (refusal) {
      if (refusal.status === 401) response.setHeader("www-authenticate", 'Basic realm="kubechurn"');
      response
        .writeHead(refusal.status, { "content-type": "application/json", connection: "close" })
        .end(refusal.body);
      return;
    }
    const serving = handlerOf(request.url)(request, response);
    serving.catch((error) => {
      if (!request.errored) log.error({}, `A request failed: ${messageOf(error)}`);
      response.destroy();
    });
  });
}
