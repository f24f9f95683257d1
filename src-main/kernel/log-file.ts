import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { format } from 'node:util'
import type { Context } from '#sdk'

const ROTATE_AT_BYTES = 1024 * 1024

/** Writes what plugins log to `logs/kernel.log`, keeping one older file. */
export function logToFile(root: Context, home: string): void {
  const folder = join(home, 'logs')
  const file = join(folder, 'kernel.log')
  root.logger.exporter({
    export({ ts, type, name, args }) {
      try {
        mkdirSync(folder, { recursive: true })
        if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(file, `${file}.1`)
        appendFileSync(file, `${new Date(ts).toISOString()} ${type} [${name}] ${format(...args)}\n`)
      } catch {
        // A full disk must not turn a logged problem into a second one.
      }
    },
  })
}
