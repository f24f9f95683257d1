import { randomUUID } from 'node:crypto'
import { BridleError } from '#sdk'
import type { Database } from '#sdk/node'
import type { Firing, Routine, RoutineRow, Run } from './routine.ts'

const KEPT_RUNS = 100

const MIGRATIONS = [
  `CREATE TABLE routines (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL);
   CREATE TABLE routine_runs (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, routine_id TEXT NOT NULL, body TEXT NOT NULL);
   CREATE INDEX routine_runs_by_routine ON routine_runs (routine_id, seq)`,
]

/** Routines and their runs, in the database that every process of the home shares. Rows keep the order of their making, whatever the clock does. */
export class RoutineStore {
  constructor(
    private readonly database: Database,
    private readonly changed: () => void,
  ) {
    database.migrate('routines', MIGRATIONS)
  }

  list(): RoutineRow[] {
    return this.read<Routine>('routines ORDER BY seq').map((routine) => ({
      ...routine,
      lastRun: this.history(routine.id, 1)[0],
    }))
  }

  find(id: string): Routine | undefined {
    return this.read<Routine>('routines WHERE id = ?', id)[0]
  }

  get(id: string): Routine {
    const routine = this.find(id)
    if (!routine) throw new BridleError('ROUTINE_NOT_FOUND', 'That routine has been deleted.')
    return routine
  }

  history(routineId: string, most: number = KEPT_RUNS): Run[] {
    return this.read('routine_runs WHERE routine_id = ? ORDER BY seq DESC LIMIT ?', routineId, most)
  }

  /** No other process writes between its reads and its writes, and they are on disk when it returns. */
  atomically<Result>(change: () => Result): Result {
    let result!: Result
    this.database.durably(() => (result = this.database.connection.transaction(change).immediate()))
    this.changed()
    return result
  }

  put(routine: Routine): void {
    this.write(
      'INSERT INTO routines (id, body) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body',
      routine.id,
      JSON.stringify(routine),
    )
  }

  remove(id: string): void {
    this.write('DELETE FROM routines WHERE id = ?', id)
    this.write('DELETE FROM routine_runs WHERE routine_id = ?', id)
  }

  addRun(routineId: string, firing: Firing, now: number): Run {
    const run: Run = { ...firing, id: randomUUID(), state: 'running', startedAt: now, text: '' }
    this.write(
      'INSERT INTO routine_runs (id, routine_id, body) VALUES (?, ?, ?)',
      run.id,
      routineId,
      JSON.stringify(run),
    )
    this.write(
      'DELETE FROM routine_runs WHERE seq IN (SELECT seq FROM routine_runs WHERE routine_id = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)',
      routineId,
      KEPT_RUNS,
    )
    return run
  }

  updateRun(run: Run): void {
    this.atomically(() => this.write('UPDATE routine_runs SET body = ? WHERE id = ?', JSON.stringify(run), run.id))
  }

  private read<Body>(from: string, ...values: unknown[]): Body[] {
    const query = this.database.connection.prepare<unknown[], string>(`SELECT body FROM ${from}`).pluck()
    return query.all(...values).map((body) => JSON.parse(body) as Body)
  }

  private write(sql: string, ...values: unknown[]): void {
    this.database.connection.prepare(sql).run(...values)
  }
}
