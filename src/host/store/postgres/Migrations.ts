import type pg from "pg"
import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import type { Database } from "./Database.js"
import { loadGraphile } from "./Graphile.js"

/** The first half of the key of our advisory locks. The second is an owner's id, or 0 for migrating. */
export const LOCK_SPACE = 0x62666c77

/**
 * The format of a database is the number of these that it has had. One that has been released never changes. A newer
 * graphile-worker needs one too, if only an empty one, since its own migrations run only with ours.
 */
const MIGRATIONS: ReadonlyArray<string> = [
  `create schema if not exists browserflow;
  create table browserflow.migrations (format integer primary key, applied_at timestamptz not null default now());

  create table browserflow.owners (
    id integer generated always as identity (cycle) primary key,
    beat_at timestamptz not null default now(),
    worker_pool text
  );
  -- An owner lives while it beats and its connection holds its lock. After a restart it gets time to come back.
  create view browserflow.living as
    select id, worker_pool from browserflow.owners
    where case
      when beat_at < pg_postmaster_start_time() then now() < pg_postmaster_start_time() + interval '15 seconds'
      else beat_at > now() - interval '30 seconds' and id in (
        select objid::integer from pg_locks
        where locktype = 'advisory' and classid = ${LOCK_SPACE}
          and database = (select oid from pg_database where datname = current_database()))
    end;
  create table browserflow.holds (
    name text collate "C" primary key,
    owner integer not null references browserflow.owners on delete cascade,
    epoch bigint generated always as identity
  );

  create table browserflow.documents (digest text collate "C" primary key, text text not null);
  create table browserflow.runs (id text collate "C" primary key, lines integer not null, is_queued boolean not null);
  create index on browserflow.runs (id) where is_queued;
  create table browserflow.entries (
    run_id text collate "C" references browserflow.runs on delete cascade,
    line integer,
    text text not null,
    document text collate "C",
    primary key (run_id, line)
  );
  create view browserflow.journals as
    select run_id, line,
      case when document is null then text
      else replace(text, chr(26), coalesce((select text from browserflow.documents where digest = document), ''))
      end as text
    from browserflow.entries;
  create table browserflow.snapshots (
    run_id text collate "C" references browserflow.runs on delete cascade,
    digest text collate "C",
    gzip bytea not null,
    primary key (run_id, digest)
  );
  create table browserflow.state (name text collate "C" primary key, value text not null);`,
]

type Connection = pg.Pool | pg.PoolClient

/** Refuses a database that this release must leave alone. */
export const formatOf = async (connection: Connection, shown: string): Promise<number> => {
  // Not by to_regclass, whose cache would miss a table that was made while this connection waited for the lock.
  const tables = await connection.query(
    "select from pg_tables where schemaname = 'browserflow' and tablename = 'migrations'",
  )
  if (tables.rowCount === 0) return 0
  const { rows } = await connection.query<{ format: number }>(
    "select max(format) as format from browserflow.migrations",
  )
  const format = rows[0]?.format ?? 0
  if (format <= MIGRATIONS.length) return format
  throw new Diagnostic({
    code: "format.too_new",
    message: `the store ${shown} has format ${format}, and this browserflow reads up to ${MIGRATIONS.length}.`,
    hint: "Upgrade browserflow. The database was left as it is.",
  })
}

/** Any other encoding lacks characters that a page may have. SQL_ASCII keeps whatever bytes it is given. */
const checkEncoding = async (connection: Connection, shown: string): Promise<void> => {
  const { rows } = await connection.query<{ server_encoding: string }>("show server_encoding")
  const encoding = rows[0]?.server_encoding
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return
  throw new Diagnostic({
    code: "store.refused",
    message: `the store ${shown} has the encoding ${encoding}, which cannot hold every text.`,
    hint: "Create the database with: createdb --encoding UTF8 --template template0",
  })
}

/** Brings a database up to date. Of the processes that start together, one does it and the others wait. */
export const migrate = (database: Database): Promise<void> =>
  database.persist(async () => {
    const { pool, address } = database
    if ((await formatOf(pool, address.shown)) === MIGRATIONS.length) return
    await checkEncoding(pool, address.shown)
    const { graphile, options } = await loadGraphile()
    const client = await pool.connect()
    try {
      await client.query("select pg_advisory_lock($1, 0)", [LOCK_SPACE])
      const format = await formatOf(client, address.shown)
      if (format < MIGRATIONS.length) await graphile.runMigrations({ ...options, pgPool: pool })
      // Statements that are sent as one text are one transaction.
      for (const [index, statements] of MIGRATIONS.entries())
        if (index >= format)
          await client.query(`${statements}; insert into browserflow.migrations values (${index + 1})`)
    } finally {
      // The lock goes with the connection.
      client.release(true)
    }
  })
