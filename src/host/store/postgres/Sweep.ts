import { ONE_TRY } from "./Database.js"
import { formatOf } from "./Migrations.js"
import type { Session } from "./Session.js"

export const TASK = "run"

/** A job holds only the id of its Run, which is also its key. */
export const addJob = (id: string): string =>
  `browserflow_queue.add_job('${TASK}', to_json(${id}), job_key := ${id}, job_key_mode := 'unsafe_dedupe')`

const REGISTER = `
  with registered as (update browserflow.owners set worker_pool = $2 where id = $1 and worker_pool is distinct from $2)
  select from browserflow.living where worker_pool is not null and id < $1 limit 1`

const BURY = `
  with dead as (select id from browserflow.owners except select id from browserflow.living),
  buried as (delete from browserflow.owners where id in (select id from dead) and id = any($1))
  select id from dead`

/** graphile-worker would keep a dead Rider's jobs locked for four hours. */
const UNLOCK = `
  select browserflow_queue.force_unlock_workers(array_agg(distinct locked_by)) from browserflow_queue.jobs
  where locked_by is not null and not exists (select from browserflow.owners where worker_pool = locked_by)
  having count(*) > 0`

/** It would also wait longer after each attempt, up to hours, and give up after 25. */
const FORGET_ATTEMPTS = `
  select count(*) from (select id, run_at from browserflow_queue.jobs where attempts > 0 and locked_by is null) as job,
    browserflow_queue.reschedule_jobs(array[job.id], least(job.run_at, now() + interval '2 seconds'), attempts := 0)`

/** A process may have died between writing a Run and adding its job. */
const ADD_MISSING_JOBS = `
  select count(*) from (
    select id from browserflow.runs
    where is_queued
      and not exists (select from browserflow_queue.jobs where key = runs.id collate "default")
      and not exists (select from browserflow.holds where name = 'runs/' || runs.id)
    order by id limit 10000) as orphans, ${addJob("orphans.id")}`

/** That is rare, and slow to look for in a long queue. */
const SWEEPS_PER_SEARCH = 10

/**
 * Gives a function that a Rider calls every few seconds. It tells the others whose jobs are this Rider's. The oldest Rider
 * alive also clears up after the dead.
 */
export const sweeper = (session: Session, workerPool: string): (() => Promise<void>) => {
  const { database, address } = session
  // One that has only lost its connection is back before it is seen a second time.
  let suspects: ReadonlyArray<number> = []
  let sweeps = 0
  return async () => {
    const seenBefore = suspects
    suspects = []
    await database.persist(() => formatOf(database.pool, address.shown), ONE_TRY)
    const { id } = await session.owner()
    const elders = await session.query(REGISTER, [id, workerPool], ONE_TRY)
    if (elders.length > 0) return
    suspects = (await session.query<{ id: number }>(BURY, [seenBefore], ONE_TRY)).map((dead) => dead.id)
    const statements = [UNLOCK, FORGET_ATTEMPTS, ...(sweeps++ % SWEEPS_PER_SEARCH === 0 ? [ADD_MISSING_JOBS] : [])]
    // Not prepared, since a plan that was made for an empty queue is no good for a long one.
    for (const statement of statements) await database.persist(() => database.pool.query(statement), ONE_TRY)
  }
}
