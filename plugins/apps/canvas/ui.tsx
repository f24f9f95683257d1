import { lazy } from 'react'
import type { Context } from '#sdk'
import { EMPTY_CANVAS, writeCanvas } from './canvas-file.ts'
import { t } from './messages.ts'

export const name = 'canvas'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

const CanvasView = lazy(() => import('./canvas-view.tsx'))

export function apply({ slots, actions, kernel, workbench }: Context): void {
  async function create(): Promise<void> {
    const { cwd } = workbench.state.getState()
    if (!cwd) return
    for (let number = 1; ; number++) {
      const path = `canvas${number > 1 ? `-${number}` : ''}.excalidraw`
      if ((await kernel.call('files.read', { cwd, path })).kind !== 'missing') continue
      await kernel.call('files.save', { cwd, path, text: writeCanvas(EMPTY_CANVAS, EMPTY_CANVAS), version: null })
      return actions.run('file.open', { path })
    }
  }

  const editorName = (): string => t('canvas')
  slots.add('filePreview', { id: name, matches: /\.excalidraw$/i, hasSource: true, editorName, view: CanvasView })
  actions.register({ id: 'canvas.create', label: () => t('create'), menu: 'file', run: create })
}
