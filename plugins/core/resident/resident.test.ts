import { existsSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { reachResident, readResidentAddress, residentFile } from '#sdk/node/resident'
import { startCli } from '#test/cli.ts'
import { startKernel } from '#test/kernel.ts'
import { createScene } from '#test/scene.ts'

test('one kernel is resident, on a socket that only its owner can reach, until it stops', async () => {
  const k = await startKernel({ profile: 'app' })
  expect([k.ctx.resident.held, (await k.another({ profile: 'app' })).ctx.resident.held]).toEqual([true, false])
  const { socket } = await readResidentAddress(k.home)
  expect([dirname(socket), residentFile(k.home)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0])
  expect(await reachResident(k.home)).toBeDefined()

  await k.stop()
  expect([dirname(socket), residentFile(k.home)].some(existsSync)).toBe(false)
  expect((await k.another({ profile: 'app' })).ctx.resident.held).toBe(true)
})

test.each(['token', 'proof'])('with the wrong %s, kernel and client do not talk', async (secret) => {
  const { home } = await startKernel({ profile: 'app' })
  writeFileSync(residentFile(home), JSON.stringify({ ...(await readResidentAddress(home)), [secret]: 'stale' }))
  expect(await reachResident(home)).toBeUndefined()
})

test.skipIf(process.platform === 'win32')(
  'a suspended kernel is not waited for, and answers once resumed',
  async () => {
    const scene = await createScene()
    onTestFinished(scene.close)
    const { child, finished, printed } = startCli(scene, ['serve'])
    onTestFinished(async () => void (child.kill('SIGKILL'), await finished))
    await printed(/token=/)
    child.kill('SIGSTOP')
    await expect(reachResident(scene.home, 100)).rejects.toThrow(/does not answer.*suspended/)
    child.kill('SIGCONT')
    expect(await reachResident(scene.home)).toBeDefined()
  },
)
