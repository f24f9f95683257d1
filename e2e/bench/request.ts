// The first request of the preset `standard` in the window, which has more plugins than `bridle run`.
import { createScene } from '../support/scene.ts'
import { send } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow } from './window.ts'

export async function measureRequest(): Promise<Figure[]> {
  const scene = await createScene({ files: { 'notes/1.txt': 'This is a note.\n' } })
  scene.model.otherwise('Answered.')
  try {
    await inWindow(scene, async (page) => {
      await send(page, 'Read the notes')
      await page.getByText('Answered.').first().waitFor()
    })
    const samples = [Buffer.byteLength(scene.model.requests[0]!.raw) / 1000]
    return [{ measure: 'first request, in the window', samples, unit: 'KB', target: 12 }]
  } finally {
    await scene.close()
  }
}
