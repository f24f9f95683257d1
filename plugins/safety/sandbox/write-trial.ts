import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { ConfinedCommand, Confinement, Host } from '#sdk'
import { join } from '#sdk/node/paths'

const TIMEOUT_MS = 30_000

/** It is a batch file and a shell script alike. `NAME` tells one run's files from another's. */
const SCRIPT = ['echo x> work/NAME', 'echo x> outside/NAME', 'echo x>> outside/kept', 'echo x> temp/NAME', 'exit 0']

export interface Trial {
  confine(this: void, argv: string[], confinement: Confinement): Promise<ConfinedCommand>
  /** The command that runs a script of this name in the current folder. */
  interpret(this: void, script: string): string[]
}

/** Runs a command that may write a folder, then one that may not. Throws unless just the allowed writes happened. */
export async function tryWrites(host: Pick<Host, 'home' | 'env'>, { confine, interpret }: Trial): Promise<void> {
  await mkdir(join(host.home, 'tmp'), { recursive: true })
  const folder = await mkdtemp(join(host.home, 'tmp', 'probe-'))
  const at = (path: string): string => join(folder, path)

  async function run(name: string, writable: string[]): Promise<void> {
    await writeFile(
      at(`${name}.cmd`),
      SCRIPT.join(process.platform === 'win32' ? '\r\n' : '\n').replaceAll('NAME', name),
    )
    const places = { writable, readable: [], readOnly: [], hidden: [], temp: at('temp') }
    const { argv, env, release } = await confine(interpret(`${name}.cmd`), { level: 'writes', ...places })
    const [program = '', ...args] = argv
    const options = { cwd: folder, env: { ...host.env, ...env }, timeout: TIMEOUT_MS, windowsHide: true }
    await promisify(execFile)(program, args, options)
      .catch(({ stderr }: { stderr?: string }) => {
        throw new Error(stderr?.trim() || 'a trial command did not finish')
      })
      .finally(release)
    const wrote = (part: string): boolean => existsSync(at(`${part}/${name}`))
    const mayWork = writable.length > 0
    if (wrote('outside') || (await readFile(at('outside/kept'), 'utf8')) !== '' || (wrote('work') && !mayWork))
      throw new Error('a forbidden write went through')
    if (!wrote('temp') || (mayWork && !wrote('work'))) throw new Error('an allowed write was refused')
  }

  try {
    for (const part of ['work', 'outside', 'temp']) await mkdir(at(part))
    await writeFile(at('outside/kept'), '')
    await run('writer', [at('work')])
    await run('reader', [])
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
