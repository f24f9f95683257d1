import { expect, test } from 'vitest'
import { writeFiles } from '#test/scene.ts'
import { folderOutsideTmp, hasBubblewrap, sandboxed } from '#test/sandbox.ts'
import { BlockLog } from './blocks.ts'

test.skipIf(!hasBubblewrap())('on macOS, EPERM is a block', async () => {
  const { k, agent } = await sandboxed('auto')
  const other = folderOutsideTmp()
  writeFiles(other, { 'hidden/a.txt': '', 'shown/a.txt': '' })
  const confinement = { ...(await k.ctx.permissions.sandboxFor(agent, 'write')), readable: [`${other}/shown`] }

  async function offerFor(complaint: string, platform = 'darwin') {
    const workspace = Object.create(agent.workspace, { platform: { value: platform } })
    const parsed = await k.ctx.shell.parse('./build')
    const site = {
      agent: Object.create(agent, { workspace: { value: workspace } }),
      cwd: k.cwd,
      command: './build',
      parsed,
    }
    return (await new BlockLog(confinement, site, () => false, {}, []).take(complaint, true)).offer
  }

  const opening = (path: string) => offerFor(`Error: EPERM: operation not permitted, open '${other}/${path}'`)
  expect(await opening('hidden/a.txt')).toEqual({ read: [`${other}/hidden/a.txt`] })
  expect(await opening('shown/a.txt')).toEqual({ write: [`${other}/shown/a.txt`] })
  expect(await opening('hidden/new.txt')).toEqual({ write: [`${other}/hidden`] })
  expect(await offerFor(`./build: line 2: ${other}/shown/a.txt: Operation not permitted`)).toEqual({
    write: [`${other}/shown/a.txt`],
  })
  expect(await offerFor(`cat: ${other}/hidden/a.txt: Operation not permitted`)).toEqual({
    read: [`${other}/hidden/a.txt`],
  })
  for (const line of ['Error: connect EPERM 192.0.2.1:22', 'sandbox-exec: sandbox_apply: Operation not permitted'])
    expect(await offerFor(line)).toEqual({ unconfined: true })
  expect(await offerFor('kill: (1) - Operation not permitted', 'linux')).toBeUndefined()
})
