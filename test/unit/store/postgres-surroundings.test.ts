import { execFile } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sql } from "kysely";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { snapshot, transact } from "@/lib/store/database";
import { connectPostgres } from "@/lib/store/engines/postgres";
import { ensureTool, PGBOUNCER } from "@/scripts/tools.mjs";
import { writeCertificate, writeChain } from "@/test/support/certificate";
import { helm, render } from "@/test/support/chart";
import { freePort, startDaemon } from "@/test/support/cluster/process";
import { batchOf, claim, emptyFolder, history, open, T0 } from "@/test/support/store";
import { storedUpdates } from "@/test/support/store/contents";
import { type Postgres, postgresTool, startPostgres } from "@/test/support/store/postgres";

const pgbouncer = ensureTool(PGBOUNCER);
const dir = emptyFolder();
// The server's certificate is for localhost, and not for 127.0.0.1.
const company = writeChain(dir, "company", "DNS:localhost");
const stranger = writeCertificate(dir, "stranger");
const client = writeCertificate(dir, "certified", { issuer: company.root });
const [ROOT, STRANGER] = [company.root.certFile, stranger.certFile];
const USES_TLS = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";

let postgres: Postgres;
let port: string;
let home: string;

/** The user says what the server allows: `either`, `tls` only, `plain` only, or a `certified` client. */
const urlOf = (login: string, query: string) =>
  `postgres://${login.includes("@") ? login : `${login}@127.0.0.1`}:${port}/postgres${query && `?${query}`}`;

function psql(url: string): Promise<string> {
  return promisify(execFile)(postgresTool.paths.psql, ["-XAtw", "-c", USES_TLS, url]).then(
    ({ stdout }) => (stdout.trim() === "t" ? "tls" : "plain"),
    () => "refused",
  );
}

async function kubechurn(url: string): Promise<string> {
  const store = connectPostgres(url);
  const { rows } = await sql.raw(USES_TLS).execute(store.db).finally(store.close);
  return rows[0].ssl ? "tls" : "plain";
}

const both = async (url: string) => [await psql(url), await kubechurn(url).catch(() => "refused")];

describe.skipIf(postgresTool.missing)("PostgreSQL", () => {
  beforeAll(async () => {
    postgres = await startPostgres({
      "server.crt": company.presented.cert,
      "server.key": company.presented.key,
      "clients.crt": company.root.cert,
      "postgresql.auto.conf": "ssl = on\nssl_ca_file = 'clients.crt'\n",
      "pg_hba.conf": [
        "hostssl all tls all trust",
        "hostnossl all plain all trust",
        "hostssl all certified all cert",
        "host all either,kubechurn all trust",
      ].join("\n"),
    });
    for (const user of ["either", "tls", "plain", "certified"]) await postgres.query(`create user ${user}`);
    port = new URL(await postgres.database()).port;
  });
  afterAll(() => postgres?.stop());
  beforeEach(() => {
    home = emptyFolder();
    vi.stubEnv("HOME", home);
  });
  afterEach(() => vi.unstubAllEnvs());

  it.each([
    ["either", "", "tls"],
    ["tls", "", "tls"],
    ["plain", "", "plain"],
    ["either", "sslmode=disable", "plain"],
    ["tls", "sslmode=disable", "refused"],
    ["either", "sslmode=allow", "plain"],
    ["tls", "sslmode=allow", "tls"],
    ["either", "sslmode=prefer", "tls"],
    ["tls", "sslmode=prefer&sslrootcert=STRANGER", "refused"],
    ["either", "sslmode=require", "tls"],
    ["plain", "sslmode=require", "refused"],
    ["either", "sslmode=require&sslrootcert=ROOT", "tls"],
    ["either", "sslmode=require&sslrootcert=STRANGER", "refused"],
    ["either", "sslmode=verify-ca", "refused"],
    ["either", "sslmode=verify-ca&sslrootcert=ROOT", "tls"],
    ["either", "sslmode=verify-ca&sslrootcert=STRANGER", "refused"],
    ["either", "sslmode=verify-ca&sslrootcert=INTERMEDIATE", "refused"],
    ["either", "sslmode=verify-full&sslrootcert=ROOT", "refused"],
    ["either@localhost", "sslmode=verify-full", "refused"],
    ["either@localhost", "sslmode=verify-full&sslrootcert=ROOT", "tls"],
    ["either", "sslmode=requre", "refused"],
    ["certified", "sslmode=require", "refused"],
    ["certified", "sslcert=CERT&sslkey=KEY", "tls"],
  ])("as %s with ?%s is %s, as for psql", async (login, query, expected) => {
    const files = {
      ROOT,
      STRANGER,
      INTERMEDIATE: company.intermediate.certFile,
      CERT: client.certFile,
      KEY: client.keyFile,
    };
    const url = urlOf(
      login,
      query.replace(/[A-Z]+/g, (name) => files[name]),
    );
    expect(await both(url)).toEqual([expected, expected]);
  });

  it("takes what the URL lacks from libpq's variables, and then from its files", async () => {
    vi.stubEnv("PGSSLMODE", "verify-ca");
    expect(await both(urlOf("either", ""))).toEqual(["refused", "refused"]);
    expect(await both(urlOf("either", "sslmode=disable"))).toEqual(["plain", "plain"]);

    mkdirSync(join(home, ".postgresql"));
    const files = { "root.crt": ROOT, "postgresql.crt": client.certFile, "postgresql.key": client.keyFile };
    for (const [name, file] of Object.entries(files)) copyFileSync(file, join(home, ".postgresql", name));
    expect(await both(urlOf("certified", ""))).toEqual(["tls", "tls"]);
    vi.stubEnv("PGSSLROOTCERT", STRANGER);
    expect(await both(urlOf("certified", ""))).toEqual(["refused", "refused"]);
  });

  it("checks the name against the machine's authorities where it is given none", async () => {
    vi.stubEnv("SSL_CERT_FILE", ROOT);
    for (const query of ["sslmode=verify-full", "sslmode=verify-ca", "sslrootcert=system", "ssl=true"]) {
      expect(await kubechurn(urlOf("either@localhost", query))).toBe("tls");
      await expect(kubechurn(urlOf("either", query))).rejects.toThrow("does not match");
    }
    expect(await kubechurn(urlOf("either", "sslmode=no-verify"))).toBe("tls");
  });

  it.each([
    ["sslmode=requre", /sslmode must be disable, allow/],
    ["sslmode=require&sslrootcert=/nowhere.crt", /sslrootcert.*nowhere\.crt/],
    ["sslmode=require&sslrootcert=system", /needs sslmode=verify-full/],
    ["sslmode=verify-ca", /issuer.*Name the database's root authority with sslrootcert/],
  ])("names what is wrong with ?%s", async (query, message) => {
    await expect(kubechurn(urlOf("either", query))).rejects.toThrow(message);
  });

  it.skipIf(helm.missing)("is trusted by each pod of the chart through database.caSecretName", async () => {
    const database = { secretName: "db", caSecretName: "db-ca", caSecretKey: "root.pem" };
    const deployments = render({ clusterName: "eu-1", database }).filter(({ kind }) => kind === "Deployment");
    expect(deployments).toHaveLength(2);
    for (const { spec } of deployments) {
      const {
        volumes,
        containers: [{ env, volumeMounts }],
      } = spec.template.spec;
      const volume = volumes.find(({ secret }) => secret?.secretName === "db-ca");
      const root = emptyFolder();
      const mount = join(root, volumeMounts.find(({ name }) => name === volume.name).mountPath);
      mkdirSync(mount, { recursive: true });
      expect(volume.secret.items).toMatchObject([{ key: "root.pem" }]);
      copyFileSync(ROOT, join(mount, volume.secret.items[0].path));
      for (const { name, value } of env) if (value) vi.stubEnv(name, value.replace(/^\//, `${root}/`));
      expect(await kubechurn(urlOf("either@localhost", ""))).toBe("tls");
      await expect(kubechurn(urlOf("either", ""))).rejects.toThrow("does not match");
      expect(await kubechurn(urlOf("either", "sslmode=verify-ca"))).toBe("tls");
    }
  });

  async function behindPgBouncer(...more: string[]): Promise<URL> {
    const url = new URL(await postgres.database());
    url.port = String(await freePort());
    const settings = [
      `[databases]\n* = host=127.0.0.1 port=${port} user=kubechurn\n[pgbouncer]`,
      `listen_addr = 127.0.0.1\nlisten_port = ${url.port}\nunix_socket_dir =\nauth_type = any`,
      "pool_mode = transaction\ndefault_pool_size = 1",
      process.getuid?.() === 0 ? "user = nobody" : "",
      ...more,
    ];
    writeFileSync(join(dir, "pgbouncer.ini"), settings.join("\n"));
    const daemon = startDaemon(pgbouncer.paths.pgbouncer, [join(dir, "pgbouncer.ini")], join(dir, "log"));
    onTestFinished(() => daemon.stop());
    await daemon.ready(async () => expect(await psql(url.href)).not.toBe("refused"));
    return url;
  }

  it.skipIf(pgbouncer.missing)("takes TLS with ?sslmode=allow where PgBouncer insists on it", async () => {
    const { certFile, keyFile } = writeCertificate(home, "pooler");
    // It may run as another user.
    for (const path of [home, keyFile]) chmodSync(path, 0o755);
    const url = await behindPgBouncer(
      `client_tls_sslmode = require\nclient_tls_cert_file = ${certFile}\nclient_tls_key_file = ${keyFile}`,
    );
    expect(await both(`${url}?sslmode=allow`)).not.toContain("refused");
    expect(await both(`${url}?sslmode=disable`)).toEqual(["refused", "refused"]);
  });

  it.skipIf(pgbouncer.missing)(
    "behind PgBouncer in transaction mode keeps its timeouts, and to itself",
    async () => {
      const url = await behindPgBouncer();

      const store = await open({ databaseUrl: url.href });
      const recording = await claim(store);
      await recording.write(batchOf([history("web").created(T0)]));
      await expect(sql`select nonsense`.execute(store.db)).rejects.toThrow("nonsense");
      expect(await storedUpdates(store)).toHaveLength(1);

      const limits =
        "select current_setting('statement_timeout') || current_setting('idle_in_transaction_session_timeout') as limits";
      const read = async (db) => (await sql.raw(limits).execute(db)).rows[0].limits;
      expect((await postgres.query(limits, url.href)).rows).toEqual([{ limits: "00" }]);
      // As happens when the pooler replaces its connection.
      await postgres.query("discard all", url.href);
      expect([
        await read(store.db),
        await snapshot(store, read),
        await transact(store, "shared", ({ db }) => read(db)),
      ]).toEqual(Array(3).fill("25s20s"));
      await recording.release();
    },
  );
});
