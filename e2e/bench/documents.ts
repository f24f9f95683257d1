// The time that `read` takes for pages of a 300-page Chinese PDF, in a new process that has loaded no parser.
import { runCli } from '../support/cli.ts'
import { pdfOf } from '../support/documents.ts'
import { createScene } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { type Figure, repeat } from './figures.ts'

const RUNS = 5
const TEXT = '本周完成了接口联调，收入增长 12.5%, as planned in the quarterly review.\n'.repeat(45)

export async function measureDocuments(): Promise<Figure[]> {
  const pages = Array.from({ length: 300 }, (_, index) => `${TEXT}第${index + 1}页`)
  const scene = await createScene({ files: { 'long.pdf': pdfOf(pages) } })
  const { model } = scene

  async function measure(part: string, last: number): Promise<Figure> {
    const samples = await repeat(RUNS, async () => {
      model.requests.length = 0
      model.script(calling('read', { file_path: 'long.pdf', part }), 'Done')
      const { stderr } = await runCli(scene, ['run', 'Read it'])
      if (!JSON.stringify(model.requests).includes(`第${last}页`)) throw new Error(`${part} was not read:\n${stderr}`)
      return model.requests[1]!.time - model.requests[0]!.time
    })
    return { measure: `${part} of a 300-page PDF`, samples, unit: 'ms', target: 2000 }
  }

  try {
    return [await measure('page 300', 300), await measure('page 141-150', 150)]
  } finally {
    await scene.close()
  }
}
