import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createStore } from 'zustand/vanilla'
import { BridleError } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { Shell } from './workbench.ts'

const slots = {
  entries: (slot) =>
    slot === 'sidebar' ? [{ id: 'sessions' }] : [{ id: 'editor', confirmClose: async ({ id }) => id === 'saved' }],
}

const connection = createStore(() => ({ state: 'connected' }))
const shellOf = (k) => new Shell(Object.assign(k.client(), { connection }), slots)

async function afterUsingTwoFolders() {
  const k = await startKernel()
  const other = join(k.cwd, 'other')
  mkdirSync(other)
  const shell = shellOf(k)
  await shell.restore()
  await shell.openWorkspace(k.cwd)
  shell.open({ id: 'a', view: 'chat' })
  await shell.openWorkspace(other)
  shell.open({ id: 'b', view: 'settings' })
  await expect
    .poll(() => k.client().call('uiState.get', { key: `workbench:${other}` }))
    .toMatchObject({ activeTab: 'b' })
  return { cwd: k.cwd, other, next: shellOf(k) }
}

test('the next window has the last folder, and each folder its own tabs', async () => {
  const { cwd, other, next } = await afterUsingTwoFolders()
  await next.restore()
  expect(next.state.getState()).toMatchObject({ cwd: other, tabs: [{ id: 'b' }], sidebar: 'sessions' })
  await next.openWorkspace(cwd)
  expect(next.state.getState()).toMatchObject({ cwd, tabs: [{ id: 'a' }], activeTab: 'a' })
})

test('a folder asked for at the start wins over the last one', async () => {
  const { cwd, next } = await afterUsingTwoFolders()
  await next.restore(cwd)
  expect(next.state.getState().cwd).toBe(cwd)
})

test('a last folder that is gone is named, and the window starts without one', async () => {
  const { other, next } = await afterUsingTwoFolders()
  rmSync(other, { recursive: true })
  await next.restore()
  expect(next.state.getState().cwd).toBeUndefined()
  expect(next.state.getState().toasts[0].message).toContain(other)
})

test('a preview gives way to the next one unless it was kept or changed, and a dirty tab asks before it closes', async () => {
  const shell = shellOf(await startKernel())
  const ids = () => shell.state.getState().tabs.map(({ id }) => id)
  const preview = (id) => shell.open({ id, view: 'editor', preview: true })
  preview('glanced')
  preview('saved')
  shell.update('saved', { dirty: true })
  preview('unsaved')
  shell.open({ id: 'unsaved', view: 'editor' })
  preview('unsaved')
  preview('last')
  expect(ids()).toEqual(['saved', 'unsaved', 'last'])

  shell.update('unsaved', { dirty: true })
  for (const id of ids()) await shell.requestClose(id)
  expect(ids()).toEqual(['unsaved'])
})

test('closing a tab goes back to the one that was in front, and opening one again keeps its title', async () => {
  const shell = shellOf(await startKernel())
  const bot = { id: 'bot', view: 'bot', params: { id: 'ada' } }
  shell.open(bot)
  shell.update('bot', { title: 'Ada' })
  for (const tab of [
    { id: 'unrelated', view: 'editor' },
    { ...bot, params: { id: 'ada' } },
    { id: 'card', view: 'card' },
  ])
    shell.open(tab)
  shell.close('card')
  expect(shell.state.getState()).toMatchObject({ activeTab: 'bot', tabs: [{ title: 'Ada' }, { id: 'unrelated' }] })
})

test('word of a lost connection goes by itself, and other errors stay', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const shell = new Shell({ connection }, slots)
  shell.report(new BridleError('DISCONNECTED', 'Lost'))
  shell.report(new Error('Disk full'))
  expect(shell.state.getState().toasts).toHaveLength(2)
  vi.runAllTimers()
  expect(shell.state.getState().toasts).toMatchObject([{ message: 'Disk full' }])
})
