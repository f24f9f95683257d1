// The declarations of the module `bridle`, for the authors of plugins and for Creator mode.
import { execFile } from 'node:child_process'
import { cp, rm, stat } from 'node:fs/promises'
import { promisify } from 'node:util'

const OUT = 'out/types'

/** The declarations refer to these. They are bundled, so an installed Bridle has no other copy. */
const LIBRARIES = ['@deepseek-ai/cordis', '@deepseek-ai/cosmokit', '@standard-schema/spec', 'zod']

async function isForTypes(path: string): Promise<boolean> {
  if (/(\.d\.c?ts|package\.json|LICENSE)$/.test(path)) return true
  return !/[\\/](src|v3)$/.test(path) && (await stat(path)).isDirectory()
}

export async function buildTypes(): Promise<void> {
  await rm(OUT, { recursive: true, force: true })
  await Promise.all([
    promisify(execFile)(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json']).catch(
      ({ stdout, message }: Error & { stdout?: string }) => {
        throw new Error(`The declarations of the sdk do not compile.\n${stdout || message}`)
      },
    ),
    ...LIBRARIES.map((name) =>
      cp(`node_modules/${name}`, `${OUT}/node_modules/${name}`, { recursive: true, filter: isForTypes }),
    ),
  ])
}
