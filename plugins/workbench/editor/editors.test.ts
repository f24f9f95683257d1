import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { createStore } from 'zustand'
import { startKernel } from '#test/kernel.ts'
import { Editors } from './editors.ts'

// Monaco needs a window. This model holds one line.
vi.mock('#sdk/ui', async (original) => ({
  ...(await original()),
  loadMonaco: async () => undefined,
  createModel(_, __, text) {
    let changed
    return {
      getValue: () => text,
      getValueLength: () => text.length,
      getPositionAt: () => ({ lineNumber: 1 }),
      pushEditOperations: (_, [edit]) => ((text = edit.text), changed()),
      onDidChangeContent: (listener) => (changed = listener),
      pushStackElement() {},
      dispose() {},
    }
  },
}))

async function withUnsavedText() {
  const k = await startKernel({ profile: 'app', files: { 'a.txt': 'saved' } })
  const tabs = [{ id: 'file:a.txt', view: 'file', params: { path: 'a.txt' }, dirty: true }]
  const workbench = {
    state: createStore(() => ({ cwd: k.cwd, tabs })),
    notify() {},
    report() {},
    update() {},
    open() {},
    close() {},
  }
  const kernel = { ...k.windowClient(), watch: () => () => {} }
  const restart = () => new Editors(kernel, workbench)
  const file = restart().file('a.txt')
  // With nothing unsaved, a save only reads.
  await file.save()
  file.edit('typed')
  async function textAfterRestart(path) {
    const reopened = restart().file(path)
    await reopened.restored
    const text = reopened.state.getState().model?.getValue()
    reopened.close()
    await kernel.call('host.plugins', {})
    return text
  }
  return { k, restart, file, textAfterRestart }
}

test('unsaved text outlives a read that ends after its folder was left', async () => {
  const { file, textAfterRestart } = await withUnsavedText()
  const reading = file.save()
  file.close()
  await reading
  expect(await textAfterRestart('a.txt')).toBe('typed')
})

test('unsaved text follows a renamed file whose tab has not been shown since the restart', async () => {
  const { k, restart, file, textAfterRestart } = await withUnsavedText()
  file.close()
  renameSync(join(k.cwd, 'a.txt'), join(k.cwd, 'b.txt'))
  await restart().move('a.txt', 'b.txt')
  expect(await textAfterRestart('b.txt')).toBe('typed')
})
