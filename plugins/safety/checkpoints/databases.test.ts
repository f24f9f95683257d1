import { once } from 'node:events'
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { bash, configured, paths, picture, startUndoing } from '#test/undo.ts'

const OPEN = `const db = new (require('node:sqlite').DatabaseSync)('app.db')`
const run = (sql) => bash(`'${process.execPath}' -e "${OPEN}; db.exec('${sql}'); db.close()"`)
const DELETE = run('delete from t where a > 100')
const DONE = { reverted: ['app.db'], conflicts: [], failures: [] }

/** 5,000 rows in the database, and one more in the log of another program that holds it open. */
async function start(options = {}) {
  const scene = await startUndoing(options)
  const file = join(scene.k.cwd, 'app.db')
  const fill = `pragma journal_mode = wal; create table t(a, b); create index i on t(a);
    with recursive c(x) as (select 1 union all select x + 1 from c where x < 5000) insert into t select x, randomblob(60) from c`
  new Sqlite(file).exec(fill).close()
  const script = `${OPEN}; process.stdin.on('data', (sql) => console.log(db.exec(String(sql)))).on('end', () => db.close())`
  const holder = spawn(process.execPath, ['-e', script], { cwd: scene.k.cwd })
  onTestFinished(() => void holder.kill())
  const insert = () => holder.stdin.write('insert into t values (0, 0)') && once(holder.stdout, 'data')
  await insert()
  function rows() {
    const db = new Sqlite(file)
    expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
    const count = db.prepare('select count(*) from t').pluck().get()
    db.close()
    return count
  }
  return { ...scene, insert, rows, close: () => once(holder.stdin.end() && holder, 'exit') }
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
