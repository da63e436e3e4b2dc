import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { eventually } from "./eventually";

export const BIN = fileURLToPath(new URL("../../bin/kubechurn.js", import.meta.url));

type Environment = Record<string, string | undefined>;

/** Another copy of kubechurn than the checkout's, or another Node.js. */
export type Installation = { bin?: string; node?: string };

/** Starts the built CLI with an empty home and none of this machine's cluster settings. */
export function spawnCli(
  args: string[],
  options: Installation & { env?: Environment; input?: string | Buffer } = {},
) {
  const { env = {}, input, bin = BIN, node = process.execPath } = options;
  const home = mkdtempSync(join(tmpdir(), "kubechurn-home-"));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(KUBE|XDG_|NODE_ENV$)/.test(name));
  const child = spawn(node, [bin, ...args], {
    env: { ...Object.fromEntries(inherited), HOME: home, TMPDIR: home, ...env },
  });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);

  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const done = once(child, "close").then(([code]) => {
    process.off("exit", kill);
    rmSync(home, { recursive: true, force: true });
    return { code: code as number | null, ...printed };
  });
  return { child, printed, done };
}

export function runCli(args: string[], options?: Parameters<typeof spawnCli>[1]) {
  return spawnCli(args, options).done;
}

type StartOptions = Installation & {
  command?: "serve" | "demo";
  kubeconfig?: string;
  dataDir?: string;
  args?: string[];
  env?: Environment;
  /** Whether to wait until every watch has listed. */
  synced?: boolean;
};

/** Runs `kubechurn serve` on a free port. Without a `dataDir` its store is thrown away when it ends. */
export async function startKubechurn(options: StartOptions = {}) {
  const { command = "serve", kubeconfig, dataDir, args = [], env, synced = true, bin, node } = options;
  const { child, printed, done } = spawnCli(
    [
      command,
      ...["--port", "0"],
      ...(kubeconfig ? ["--kubeconfig", kubeconfig] : []),
      ...(dataDir ? ["--data-dir", dataDir] : []),
      ...args,
    ],
    { env, bin, node },
  );
  const output = () => printed.stdout + printed.stderr;
  const logs = () =>
    printed.stderr
      .split("\n")
      .slice(0, -1)
      .filter((line) => line.startsWith("{"))
      .map((line) => JSON.parse(line));
  const end = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return done;
  };

  /** Waits for a condition, and gives up with all that kubechurn printed. */
  async function until(check: () => boolean | Promise<boolean>) {
    try {
      await eventually(() => child.exitCode !== null || check(), { timeout: 120_000 });
      if (child.exitCode !== null) throw new Error(`exit code ${child.exitCode}`);
    } catch (cause) {
      await end("SIGKILL");
      throw new Error(`kubechurn did not start:\n${output()}`, { cause });
    }
  }

  await until(() => logs().some((entry) => entry.started));
  /** Undefined for `--role recorder`. */
  const url: string = logs().find((entry) => entry.started).url;

  async function api(path: string, init?: RequestInit) {
    const response = await fetch(`${url}/api/v1${path}`, init).catch((cause) => {
      throw new Error(`${path} got no answer. kubechurn printed:\n${output()}`, { cause });
    });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
    return body ? JSON.parse(body) : undefined;
  }

  /** Every item of a list, through all its pages. */
  async function all(path: string) {
    const items = [];
    const first = `${path}${path.includes("?") ? "&" : "?"}limit=1000`;
    for (let cursor = null; ; ) {
      const page = await api(cursor ? `${first}&cursor=${encodeURIComponent(cursor)}` : first);
      items.push(...page.items);
      cursor = page.nextCursor;
      if (!cursor) return items;
    }
  }

  if (synced && url) await until(async () => (await api("/status")).synced === true);
  return {
    url,
    pid: child.pid,
    api,
    all,
    logs,
    output,
    done,
    stop: () => end("SIGTERM"),
    kill: () => end("SIGKILL"),
  };
}

export type Kubechurn = Awaited<ReturnType<typeof startKubechurn>>;
