import { readFileSync } from "node:fs";
import { ApiError } from "@/lib/model/api/common";
import { type ErrorCode, KubechurnError, messageOf } from "@/lib/util/errors";
import { fetchOverTls } from "@/lib/util/fetch-over-tls";
import { formatDuration, MINUTE } from "@/lib/util/time";
import type { ApiRequest } from "./read-params";
import { requestFor } from "./route-request";
import { API_ROOT, type ParamsOf, type ResponseOf, ROUTES, type RouteName } from "./routes";

/** Calls a route, in this process or on a server. It rejects with a KubechurnError that is fit to show. */
export type ApiClient = <Name extends RouteName>(
  name: Name,
  params: ParamsOf<Name>,
) => Promise<ResponseOf<Name>>;

/** The values of the flags that `addServerOptions` declares. */
export type ServerAddress = { server: string; tokenFile?: string };

type Call = { method?: string; body?: string | null; signal?: AbortSignal };

export type ServerClient = {
  call: ApiClient;
  /** For an answer that is read as a stream. `url` begins with /api/v1, and only a success is returned. */
  request(url: string, init?: Call): Promise<Response>;
};

const TIMEOUT = MINUTE;
const CODES: Record<number, ErrorCode> = { 400: "bad-request", 403: "forbidden", 404: "not-found" };

/** A client of a running kubechurn. Nothing is sent until the first call. */
export function connectToServer({ server, tokenFile }: ServerAddress): ServerClient {
  const base = baseOf(server);
  const headers = {
    "content-type": "application/json",
    ...(tokenFile && { authorization: `Bearer ${readToken(tokenFile)}` }),
  };
  const send = base.startsWith("https:") ? fetchOverTls : fetch;

  async function request(url: string, init: Call = {}): Promise<Response> {
    // A redirect is a proxy's login page, or else would take the token elsewhere.
    const response = await send(base + url, { ...init, headers, redirect: "manual" }).catch((error) => {
      throw unreachable(base, error);
    });
    if (response.ok) return response;
    const body: unknown = await response.json().catch(() => undefined);
    const error = ApiError.safeParse(body).data?.error;
    if (!error) throw notKubechurn(base, response, body);
    if (response.status === 401) {
      const problem = tokenFile
        ? `refuses the token in ${tokenFile}`
        : "needs a token; name its file with --token-file";
      throw new KubechurnError("unauthorized", `The kubechurn at ${base} ${problem}`);
    }
    if (error.message.startsWith("There is no route")) {
      const path = url.slice(API_ROOT.length).replace(/\?.*/, "");
      throw new KubechurnError(
        "api-error",
        `The kubechurn at ${base} is older than this one and has no ${path}; upgrade it`,
      );
    }
    throw errorOfReply(response.status, error.message);
  }

  const call: ApiClient = async (name, params) => {
    const { method, url, body } = requestFor(name, params);
    const response = await request(url, { method, body, signal: AbortSignal.timeout(TIMEOUT) });
    const answer = await response.json().catch((error) => {
      throw error instanceof SyntaxError ? notKubechurn(base, response) : unreachable(base, error);
    });
    // A newer kubechurn may use enum values that this one does not know.
    const issue = ROUTES[name].response
      .safeParse(answer)
      .error?.issues.find(({ code }) => code !== "invalid_value");
    if (!issue) return answer as ResponseOf<typeof name>;
    const problem = `${issue.path.join(".") || "the answer"}: ${issue.message}`;
    throw new KubechurnError("api-error", `${base} is not a kubechurn, or is a much older one (${problem})`);
  };
  return { call, request };
}

/** A client of an API that answers in this process, as the query threads do. */
export function localClient(
  answer: (request: ApiRequest) => Promise<{ status: number; body: string }>,
): ApiClient {
  return async (name, params) => {
    const { method, url, body } = requestFor(name, params);
    const [path = "", query = ""] = url.slice(API_ROOT.length).split("?");
    const reply = await answer({ method, path, query, body });
    if (reply.status < 300) return JSON.parse(reply.body);
    throw errorOfReply(reply.status, ApiError.parse(JSON.parse(reply.body)).error.message);
  };
}

function errorOfReply(status: number, message: string): KubechurnError {
  return new KubechurnError(CODES[status] ?? "api-error", message);
}

/** Takes a bare `host:port`, a proxy's path prefix, and the address of the API itself. */
function baseOf(server: string): string {
  const url = URL.parse(server.includes("://") ? server : `http://${server}`);
  // The value is not quoted, since it may hold a password.
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new KubechurnError("bad-input", "--server must be a URL such as http://127.0.0.1:3000");
  if (url.username || url.password)
    throw new KubechurnError("bad-input", "--server must not hold a password; put the token in --token-file");
  return url.origin + url.pathname.replace(/(\/api\/v1|\/mcp)?\/*$/, "");
}

function readToken(file: string): string {
  let token: string;
  try {
    token = readFileSync(file, "utf8").trim();
  } catch (error) {
    throw new KubechurnError("bad-input", `--token-file cannot be read: ${messageOf(error)}`);
  }
  // fetch would quote an invalid header in its error.
  if (/^[ -~]+$/.test(token)) return token;
  throw new KubechurnError("bad-input", `${file} must hold the token alone, as one line of ASCII`);
}

function unreachable(base: string, error: unknown): KubechurnError {
  if (error instanceof Error && error.name === "TimeoutError")
    return new KubechurnError(
      "timeout",
      `The kubechurn at ${base} did not answer in ${formatDuration(TIMEOUT)}`,
    );
  // fetch says only "fetch failed". A host with several addresses has an error for each.
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  const hint = /certificate/.test(reason)
    ? `. ${NOT_THE_API_SERVER}. A private authority goes in SSL_CERT_FILE`
    : "";
  return new KubechurnError("unreachable", `No kubechurn can be reached at ${base}: ${reason}${hint}`);
}

const NOT_THE_API_SERVER = "--server names a running kubechurn, not a Kubernetes API server";

function notKubechurn(base: string, { status }: Response, body?: unknown): KubechurnError {
  if (body instanceof Object && "kind" in body && body.kind === "Status")
    return new KubechurnError("bad-input", `${base} is not a kubechurn. ${NOT_THE_API_SERVER}`);
  const isLogin = status === 401 || status === 403 || (status >= 300 && status < 400);
  const guess = isLogin
    ? ", or a proxy before it wants a login"
    : status >= 500
      ? ", or a proxy cannot reach it"
      : "";
  return new KubechurnError(
    "api-error",
    `${base} is not a kubechurn${guess}: it answered with status ${status}`,
  );
}
