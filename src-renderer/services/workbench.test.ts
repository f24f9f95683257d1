import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { Shell } from './workbench.ts'

async function afterUsingTwoFolders() {
  const k = await startKernel()
  const other = join(k.cwd, 'other')
  mkdirSync(other)
  const shell = new Shell(k.client())
  await shell.restore('sessions')
  await shell.openWorkspace(k.cwd)
  shell.open({ id: 'a', view: 'chat' })
  await shell.openWorkspace(other)
  shell.open({ id: 'b', view: 'settings' })
  await expect
    .poll(() => k.client().call('uiState.get', { key: `workbench:${other}` }))
    .toMatchObject({ activeTab: 'b' })
  return { cwd: k.cwd, other, next: new Shell(k.client()) }
}

test('the next window has the last folder, and each folder its own tabs', async () => {
  const { cwd, other, next } = await afterUsingTwoFolders()
  await next.restore(undefined)
  expect(next.state.getState()).toMatchObject({ cwd: other, tabs: [{ id: 'b' }], sidebar: 'sessions' })
  await next.openWorkspace(cwd)
  expect(next.state.getState()).toMatchObject({ cwd, tabs: [{ id: 'a' }], activeTab: 'a' })
})

test('a folder asked for at the start wins over the last one', async () => {
  const { cwd, next } = await afterUsingTwoFolders()
  await Promise.all([next.openWorkspace(cwd), next.restore(undefined)])
  expect(next.state.getState().cwd).toBe(cwd)
})

test('a last folder that is gone is named, and the window starts without one', async () => {
  const { other, next } = await afterUsingTwoFolders()
  rmSync(other, { recursive: true })
  await next.restore(undefined)
  expect(next.state.getState().cwd).toBeUndefined()
  expect(next.state.getState().toasts[0].message).toContain(other)
})
