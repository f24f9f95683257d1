import { createInterface } from 'node:readline/promises'
import { text as readAll } from 'node:stream/consumers'
import { BridleError, UsageError } from '#sdk'
import { note } from '#sdk/front-end'
import { translate } from '#sdk/shared/labels'
import { withKernel } from './with-kernel.ts'

/** Reads a line without echoing it: the interface has no output. */
async function promptForSecret(name: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, terminal: true })
  process.stderr.write(translate(`Key for ${name} (not shown): `))
  try {
    return await terminal.question('')
  } finally {
    terminal.close()
    note('')
  }
}

export async function set(name: string): Promise<void> {
  const secret = process.stdin.isTTY ? await promptForSecret(name) : await readAll(process.stdin)
  if (!secret.trim()) throw new UsageError('The key is empty, so nothing was stored.')
  await withKernel({}, (ctx) => ctx.credentials.set(name, secret, 'keychain'))
  note(`Stored ${name} in the keychain.`)
}

export async function remove(name: string): Promise<void> {
  const removed = await withKernel({}, (ctx) => ctx.credentials.remove(name))
  if (!removed) throw new BridleError('NOT_FOUND', `The keychain holds no key named ${name}.`)
  note(`Removed ${name} from the keychain.`)
}
