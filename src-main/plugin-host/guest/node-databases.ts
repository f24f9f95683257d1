// SQLite opens its files by itself, so it cannot reach a workspace. A new database is kept in the private home instead.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { absolute, isInWorkspace } from './node-places.ts'

type Database = new (path: unknown, ...rest: unknown[]) => object

function placeFor(given: unknown, home: string): unknown {
  const path = given === ':memory:' || given === '' ? undefined : absolute(given)
  if (!path || !isInWorkspace(path)) return path ?? given
  if (fs.existsSync(path))
    throw new Error(`A sandboxed plugin cannot open the database ${path}, which is in a workspace.`)
  const kept = join(
    home,
    'workspace-databases',
    createHash('sha256').update(path).digest('hex').slice(0, 16),
    basename(path),
  )
  if (fs.mkdirSync(dirname(kept), { recursive: true })) console.info(`Its database ${path} is kept in ${kept}.`)
  return kept
}

/** The module warns when it is loaded, so it is changed only once the plugin asks for it. */
export function withDatabasesAtHome(load: (name: string) => unknown, home: string): (name: string) => unknown {
  return (name) => {
    if (name !== 'node:sqlite') return load(name)
    const sqlite = load(name) as { DatabaseSync: Database }
    class DatabaseSync extends sqlite.DatabaseSync {
      constructor(path: unknown, ...rest: unknown[]) {
        super(placeFor(path, home), ...rest)
      }
    }
    return { ...sqlite, DatabaseSync }
  }
}
