import { expect } from 'vitest'
import { codeOf, type RpcFeeds, type RpcMethods } from '#sdk'
import { GIT_ENV, shellIn, WITH_REMOTE } from './git.ts'
import { startKernel } from './kernel.ts'
import type { SceneOptions } from './scene.ts'

/** A kernel whose folder a script has made a repository, with a window's calls on it. */
export async function startRepository(script = WITH_REMOTE, { env, ...options }: SceneOptions = {}) {
  const k = await startKernel({ profile: 'app', files: { a: 'a\n' }, ...options, env: { ...GIT_ENV, ...env } })
  const [sh, client, { cwd }] = [shellIn(k.cwd), k.client(), k]
  const call = (name: keyof RpcMethods, input = {}) => client.call(name, { cwd, ...input } as never)
  sh(script)
  return {
    k,
    sh,
    client,
    call,
    /** The code of a call's failure. */
    refusal: (name: keyof RpcMethods, input = {}) => call(name, input).then(() => 'no failure', codeOf),
    status: () => k.ctx.git.status(cwd),
    async first(name: keyof RpcFeeds) {
      const values = client.watch(name, { cwd } as never)
      await expect.poll(() => values.length).toBeGreaterThan(0)
      return values[0]
    },
  }
}
