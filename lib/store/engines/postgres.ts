import { Kysely, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import type { Store } from "@/lib/store/database";
import type { Tables } from "@/lib/store/tables";
import { codeOf, KubechurnError, messageOf } from "@/lib/util/errors";
import { SECOND } from "@/lib/util/time";
import { addressOf } from "./database-url";
import { splitOffTls, type TlsAttempt } from "./postgres-tls";

const POOL: pg.PoolConfig = {
  application_name: "kubechurn",
  max: 4,
  keepAlive: true,
  pipeline: true,
  connectionTimeoutMillis: 5 * SECOND,
  // A client-side timeout, for a server that has stopped responding and so cannot enforce its own.
  query_timeout: 30 * SECOND,
};

/**
 * Set in each transaction. A pooler refuses them as start-up parameters, and would hand a session's settings to its
 * other clients.
 */
const SETTINGS = [
  "set local statement_timeout = '25s'",
  // Frees the locks of a recorder that froze in the middle of a batch.
  "set local idle_in_transaction_session_timeout = '20s'",
  // Compiling takes longer than these queries do.
  "set local jit = off",
].join(";");

/**
 * SQLSTATEs that time or an administrator will cure: connections, a read-only standby, timeouts, logins, a missing
 * database or schema, deadlocks, rights, disk and memory, locks, shutdowns and I/O.
 */
const TRANSIENT = /^(08|25006|25P03|28|3D|3F|40|42501|53|55P03|57|58)/;

const NO_TLS = "The server does not support SSL connections";

/** Connects on first use. Outages are thrown as `store-unavailable`. */
export function connectPostgres(databaseUrl: string): Store {
  const location = addressOf(databaseUrl);
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);

  const { connectionString, attempts } = splitOffTls(databaseUrl);
  const ways = attempts.map((tls) => {
    const pool = new pg.Pool({ ...POOL, connectionString, types });
    // An unhandled "error" event would end the process. The query on a broken connection fails with it anyway.
    pool.on("error", () => {});
    pool.on("connect", (client) => client.on("error", () => {}));
    return { pool, tls };
  });
  const connect = async () => wrapClient(await checkOut(ways, location), location);
  const end = async () => void (await Promise.all(ways.map(({ pool }) => pool.end())));

  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect, end } }),
  });
  return { db, engine: "postgres", location, close: () => db.destroy() };
}

/** As in libpq, each new connection tries the ways of its `sslmode` in turn, if the server is there at all. */
async function checkOut(
  ways: { pool: pg.Pool; tls: TlsAttempt }[],
  location: string,
): Promise<pg.PoolClient> {
  const open = ways.find(({ pool }) => pool.idleCount > 0 || pool.totalCount === POOL.max);
  const errors: unknown[] = [];
  for (const { pool, tls } of open ? [open, ...ways.filter((way) => way !== open)] : ways) {
    try {
      if (pool.idleCount === 0) pool.options.ssl = tls();
      return await pool.connect();
    } catch (error) {
      errors.push(error);
      if (!isRefusal(error)) break;
    }
  }
  const telling = errors.filter((error) => messageOf(error) !== NO_TLS);
  throw unavailable(telling.length > 0 ? telling : errors, location);
}

/** Whether the server was reached, and it or the handshake turned this way of connecting down. */
function isRefusal(error: unknown): boolean {
  // PgBouncer gives 08P01 for every refusal.
  if (error instanceof pg.DatabaseError) return /^(28|08P01)/.test(error.code ?? "");
  return messageOf(error) === NO_TLS || /CERT|^UNABLE_TO_|^ERR_SSL_|^EPROTO$/.test(codeOf(error));
}

/** Turns transient errors into `store-unavailable`, and then fails fast so that the rollback does not hang too. */
function wrapClient(client: pg.PoolClient, location: string): PostgresPoolClient {
  let fault: KubechurnError | undefined;
  let inTransaction = false;

  async function withSettings(text: string, parameters: unknown[]): Promise<pg.QueryResult> {
    if (inTransaction) {
      inTransaction = text !== "commit" && text !== "rollback";
      return client.query(text, parameters);
    }
    inTransaction = /^(begin|start transaction)\b/.test(text);
    if (inTransaction) return client.query(`${text};${SETTINGS}`);
    // A lone statement gets a transaction of its own. The three are sent together, and so take one round trip.
    const sent = [
      client.query(`begin;${SETTINGS}`),
      client.query(text, parameters),
      client.query("end"),
    ] as const;
    await Promise.allSettled(sent);
    return (await Promise.all(sent))[1];
  }

  async function query(text: string, parameters: unknown[]): Promise<pg.QueryResult> {
    if (fault) throw fault;
    try {
      return await withSettings(text, parameters);
    } catch (error) {
      if (error instanceof pg.DatabaseError && !TRANSIENT.test(error.code ?? "")) throw error;
      fault = unavailable([error], location);
      throw fault;
    }
  }
  // Kysely's type also has an overload for cursors, which the store does not use.
  return {
    query,
    release: (discard?: boolean) => client.release(fault ?? discard),
  } as unknown as PostgresPoolClient;
}

function unavailable(causes: unknown[], location: string): KubechurnError {
  const reasons = causes.map((cause) => {
    // Where a host has several addresses, Node's error has no message of its own.
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    const isUntrusted = /SELF_SIGNED|^UNABLE_TO_/.test(codeOf(cause));
    return isUntrusted ? `${reason}. Name the database's root authority with sslrootcert` : reason;
  });
  const message = `Cannot use ${location}: ${[...new Set(reasons)].join("; then ")}`;
  return new KubechurnError("store-unavailable", message, { cause: causes[0] });
}
