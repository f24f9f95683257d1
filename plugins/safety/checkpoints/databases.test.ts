import { once } from 'node:events'
import { spawn } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { bash, configured, paths, picture, startUndoing } from '#test/undo.ts'

const OPEN = `const db = new (require('node:sqlite').DatabaseSync)('app.db')`
const run = (sql) => bash(`'${process.execPath}' -e "${OPEN}; db.exec('${sql}'); db.close()"`)
const DELETE = run('delete from t where a > 100')
const DONE = { reverted: ['app.db'], conflicts: [], failures: [] }

const FILL = `create table t(a, b); create index i on t(a);
  with recursive c(x) as (select 1 union all select x + 1 from c where x < 5000) insert into t select x, randomblob(60) from c`
/** It dies with the database open. */
const killedAfter = (sql) => `'${process.execPath}' -e "${OPEN}; db.exec('${sql}'); process.kill(process.pid, 9)"; true`

/** As a program would find them. It opens a copy, since opening changes the files. */
function rowsIn({ cwd }) {
  const copy = join(cwd, '..', crypto.randomUUID())
  cpSync(cwd, copy, { recursive: true })
  const db = new Sqlite(join(copy, 'app.db'))
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
  const count = db.prepare('select count(*) from t').pluck().get()
  db.close()
  return count
}

/** 5,000 rows in the database, and one more in the log of another program that holds it open. */
async function start(options = {}) {
  const scene = await startUndoing(options)
  const file = join(scene.k.cwd, 'app.db')
  new Sqlite(file).exec(`pragma journal_mode = wal; ${FILL}`).close()
  const script = `${OPEN}; process.stdin.on('data', (sql) => console.log(db.exec(String(sql)))).on('end', () => db.close())`
  const holder = spawn(process.execPath, ['-e', script], { cwd: scene.k.cwd })
  onTestFinished(() => void holder.kill())
  const insert = () => holder.stdin.write('insert into t values (0, 0)') && once(holder.stdout, 'data')
  await insert()
  return { ...scene, insert, rows: () => rowsIn(scene.k), close: () => once(holder.stdin.end() && holder, 'exit') }
}

test('a database is left alone while it is open, and its rows come back once it is closed', async () => {
  const { k, turn, undo, redo, last, close, rows } = await start()
  await turn(DELETE)
  const left = picture(k.cwd)
  expect(await undo()).toMatchObject({ reverted: [], failures: [{ path: 'app.db', isInUse: true }] })
  expect(picture(k.cwd)).toEqual(left)
  expect(paths(last().files)).toEqual(['app.db'])
  await close()
  expect([await undo(), rows()]).toEqual([DONE, 5001])
  expect([await redo(), rows()]).toEqual([DONE, 101])
  expect([await undo(), rows()]).toEqual([DONE, 5001])
})

test('a row that was added since is a conflict, and redo brings it back after an overwrite', async () => {
  const { turn, undo, redo, insert, close, rows } = await start()
  await turn(DELETE)
  await insert()
  await close()
  const { conflicts } = await undo()
  expect([conflicts, rows()]).toMatchObject([[{ path: 'app.db', cause: 'since' }], 102])
  expect([await undo({ overwrite: conflicts }), rows()]).toEqual([DONE, 5001])
  expect([await redo(), rows()]).toEqual([DONE, 102])
})

test('the log of a database that is too large is not reverted by itself', async () => {
  const { turn, last } = await start({ patch: configured({ maxFileMiB: 0.1 }) })
  await turn(run('delete from t where a = 1'))
  expect(last()).toMatchObject({ files: [], gaps: [{ path: 'app.db', reason: 'too-large' }] })
})

const SPILL = 'pragma cache_size = 1; begin; delete from t where a % 2'
test.for([
  ['a log', 'wal', 'delete from t where a > 4000', 'delete from t where a > 100', [4000, 100]],
  ['a rollback journal', 'delete', SPILL, `delete from t where a > 3000; ${SPILL}`, [5000, 3000]],
  [
    'a journal that is kept between transactions',
    'persist',
    'pragma journal_mode = persist; delete from t where a > 4000',
    `delete from t where a > 3000; ${SPILL}`,
    [4000, 3000],
  ],
])('wherever an undo is cut off, a database with %s is whole', async ([, mode, first, second, [before, after]]) => {
  const { k, agent, checkpoints, turn, undo, redo, sh } = await startUndoing()
  new Sqlite(join(k.cwd, 'app.db')).exec(`pragma journal_mode = ${mode}; ${FILL}`).close()
  sh(`exec 2>/dev/null; ${killedAfter(first)}`)
  await turn(bash(killedAfter(second)))
  const overwrite = await checkpoints.conflicts(agent, { direction: 'undo' })
  expect([paths(overwrite), rowsIn(k)]).toEqual([['app.db'], after])

  // Each attempt gets one change of the disk further than the last.
  const { fs } = agent.workspace
  let changesLeft
  for (const name of ['writeBytes', 'rename', 'remove']) {
    const real = fs[name].bind(fs)
    vi.spyOn(fs, name).mockImplementation((...args) =>
      args[0].targetKey.endsWith('.tmp') && name !== 'rename'
        ? real(...args)
        : changesLeft-- > 0
          ? real(...args)
          : Promise.reject(new Error('Cut off')),
    )
  }
  let outcome
  for (let attempt = 0; attempt < 6 && outcome?.failures.length !== 0; attempt++) {
    changesLeft = Math.min(attempt, 1)
    outcome = await undo({ overwrite: await checkpoints.conflicts(agent, { direction: 'undo' }) })
    expect([before, after]).toContain(rowsIn(k))
  }
  changesLeft = Infinity
  expect([outcome, rowsIn(k)]).toEqual([DONE, before])
  expect([await redo(), rowsIn(k)]).toEqual([DONE, after])
})

test('a database is left alone if nothing can tell whether it is open', async () => {
  const { agent, turn, undo, close, rows } = await start()
  await turn(DELETE)
  await close()
  const { subprocess } = agent.workspace
  const spawnForReal = subprocess.spawn.bind(subprocess)
  vi.spyOn(subprocess, 'spawn').mockImplementation((_argv, options) => spawnForReal(['true'], options))
  const failures = [{ path: 'app.db', message: expect.stringContaining('could not find out') }]
  expect([await undo(), rows()]).toMatchObject([{ failures }, 101])
})
