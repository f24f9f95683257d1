import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import {
  folderOutsideTmp,
  hasBubblewrap,
  offerIn,
  pathWithout,
  pathWithoutLandlock,
  sandboxed,
  serve,
} from '#test/sandbox.ts'
import { OWN_SOCKET_TRIAL } from './connect-supervisor.ts'

const SERVER = `http.createServer((_, reply) => reply.end("own")).listen(process.argv[1], () => console.log("up"))`
const own = (path) =>
  `node -e '${SERVER}' ${path} & until [ -S ${path} ]; do sleep 0.05; done; curl -s --unix-socket ${path} localhost`

describe.skipIf(!hasBubblewrap()).each(['as it is', 'without Landlock'])(
  'Unix sockets, on this kernel %s',
  (kernel) => {
    const start = () => sandboxed('auto', { env: kernel === 'as it is' ? {} : { PATH: pathWithoutLandlock() } })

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

    async function tryLateSocket({ k, run }, folder, more = {}) {
      const socket = join(folder, 'late.sock')
      const running = run(
        `touch started; until [ -e made ]; do sleep 0.05; done; curl -s --unix-socket ${socket} localhost`,
        more,
      )
      await expect.poll(() => existsSync(join(k.cwd, 'started'))).toBe(true)
      await serve(socket)
      writeFileSync(join(k.cwd, 'made'), '')
      return running
    }

    test.each([false, true])(
      'one that appears later in the home is out of reach (home granted: %s)',
      async (granted) => {
        const scene = await start()
        scene.k.answer('allowed-once')
        expect(await tryLateSocket(scene, scene.userHome, granted ? { access: { read: ['~'] } } : {})).not.toContain(
          'served',
        )
      },
    )

    test('one that appears later in the workspace is out of reach', async () => {
      const scene = await start()
      const result = await tryLateSocket(scene, scene.k.cwd)
      expect(result).toContain(`blocked connecting to ${join(scene.k.cwd, 'late.sock')}`)
      expect(offerIn(result)).toEqual({ unconfined: true })
    })

    test("a name that was its own does not open another's socket, and neither does a datagram", async () => {
      const { k, run } = await start()
      await serve(join(k.cwd, 'theirs.sock'))
      const swap = 'mv -f theirs.sock own.sock; curl -s --unix-socket own.sock localhost || echo " refused"'
      expect(await run(`${own('own.sock')}; ${swap}`)).toMatch(/own refused$/)

      const listen = `socket(S, 1, 2, 0); bind(S, pack('SZ*', 1, 'log.sock')); $| = 1; print 'up'; sleep`
      const logger = spawn('perl', ['-e', listen], { cwd: k.cwd })
      onTestFinished(() => logger.kill())
      await once(logger.stdout, 'data')
      const send = `socket(S, 1, 2, 0); print send(S, "x", 0, pack("SZ*", 1, "log.sock")) ? "sent" : "refused"`
      expect(execFileSync('perl', ['-e', send], { cwd: k.cwd }).toString()).toBe('sent')
      expect(await run(`perl -e '${send}'`)).toBe('refused')
    })

    test('connections that wait or do not, exit codes, signals and Git work as they do outside', async () => {
      const { k, agent, run } = await start()
      await run('git init -q')
      expect(await run('cat /proc/$PPID/comm')).toMatch(kernel === 'as it is' ? /bwrap|perl/ : 'perl')
      const many = `const server = http.createServer((_, reply) => reply.end("1")).listen(async () => {
      const get = async () => (await fetch("http://127.0.0.1:" + server.address().port)).json()
      console.log((await Promise.all(Array.from({ length: 100 }, get))).length); process.exit() })`
      expect(await run(`node -e '${many}'`)).toContain('100')
      expect(
        await run(`git config user.name 李; perl -e '${OWN_SOCKET_TRIAL.replaceAll("'", '"')}' && echo reached`),
      ).toBe('reached')
      expect(await run('git config user.name; curl -sS 127.0.0.1:9')).toMatch(/^李\ncurl: \(7\)/)
      const codeOf = async (command) => (await k.call(agent, 'bash', { command })).meta.exitCode
      expect([await codeOf('(sleep 60 &); exit 3'), await codeOf('kill -9 $$')]).toEqual([3, 137])
    })
  },
)

test.skipIf(!hasBubblewrap())('without Perl to tell whose a socket is, a command gets none, and is told', async () => {
  const { k, run } = await sandboxed('auto', { env: { PATH: pathWithout('perl') } })
  await serve(join(k.cwd, 'theirs.sock'))
  expect(await run('curl -s --unix-socket theirs.sock localhost')).not.toContain('served')
  expect(offerIn(await run(`node -e '${SERVER}' own.sock`))).toEqual({ unconfined: true })
})
