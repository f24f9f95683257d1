import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folderOutsideTmp, hasBubblewrap, limitsSockets, pathWithout, sandboxed, serve } from '#test/sandbox.ts'

const SERVER = `http.createServer((_, reply) => reply.end("own")).listen(process.argv[1], () => console.log("up"))`
const own = (path) =>
  `node -e '${SERVER}' ${path} & until [ -S ${path} ]; do sleep 0.05; done; curl -s --unix-socket ${path} localhost`

describe.skipIf(!hasBubblewrap()).each(['with', 'without'])('Unix sockets, %s Perl to call Landlock', (perl) => {
  const start = () => sandboxed('auto', { env: perl === 'with' ? {} : { PATH: pathWithout('perl') } })

  test("programs use their own, and a later command reaches a job's in /tmp", async () => {
    const { run } = await start()
    expect(await run(own('own.sock'))).toContain('own')
    expect(await run(own('/tmp/own.sock'))).toContain('own')
    await run(`node -e '${SERVER}' /tmp/job.sock`, { run_in_background: true })
    await expect.poll(() => run('curl -s --unix-socket /tmp/job.sock localhost')).toBe('own')
  })

  test("the machine's are out of reach, also in the workspace and in a granted folder", async () => {
    const { k, agent, userHome, run, succeeding } = await start()
    const granted = folderOutsideTmp()
    k.ctx.permissions.grant(agent, 'session', [{ kind: 'read', path: granted }])
    const sockets = [userHome, k.cwd, granted, k.home].map((folder) => join(folder, 'service.sock'))
    await Promise.all(sockets.map(serve))
    const attempts = sockets.map((path) => `curl --unix-socket ${path} localhost`)
    expect(await succeeding(attempts, await k.agent({ mode: 'full' }))).toEqual(attempts)
    expect(await succeeding(attempts)).toEqual([])
    expect(await run(attempts[0])).toContain(
      `connecting to ${sockets[0]}. To ask the user, run it again with access: {"unconfined":true}`,
    )
  })

  async function reachesLateSocket({ k, run }, folder, more = {}) {
    const socket = join(folder, 'late.sock')
    const running = run(
      `touch started; until [ -e made ]; do sleep 0.05; done; curl -s --unix-socket ${socket} localhost`,
      more,
    )
    await expect.poll(() => existsSync(join(k.cwd, 'started'))).toBe(true)
    await serve(socket)
    writeFileSync(join(k.cwd, 'made'), '')
    return (await running).includes('served')
  }

  test.each([false, true])('one that appears later in the home is out of reach (home granted: %s)', async (granted) => {
    const scene = await start()
    scene.k.answer('allowed-once')
    expect(await reachesLateSocket(scene, scene.userHome, granted ? { access: { read: ['~'] } } : {})).toBe(false)
  })

  // Only Landlock can tell who made a socket.
  test.each(perl === 'with' && limitsSockets() ? ['workspace'] : [])(
    'one that appears later in the %s is out of reach',
    async () => {
      const scene = await start()
      expect(await reachesLateSocket(scene, scene.k.cwd)).toBe(false)
    },
  )
})
