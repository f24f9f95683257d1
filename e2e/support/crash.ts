import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { startKernel, type TestKernel } from './kernel.ts'

/** Copies the home as a kill at this very moment would leave it. The result starts the app's kernel on the copy. */
export function crashImage({ home, cwd, model }: TestKernel): () => Promise<TestKernel> {
  const copy = mkdtempSync(join(tmpdir(), 'bridle-crash-'))
  cpSync(home, copy, { recursive: true, filter: (path) => !path.endsWith('-shm') })
  return async () => {
    onTestFinished(() => rmSync(copy, { recursive: true, force: true }))
    return { ...(await startKernel({ profile: 'app', env: { BRIDLE_HOME: copy } })), home: copy, cwd, model }
  }
}
