import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from './support/cli.ts'
import { pdfOf } from './support/documents.ts'
import { createScene } from './support/scene.ts'
import { calling } from './support/script.ts'

/** Words that only these libraries hold, and that minifying keeps. */
const MARKS = {
  pdf: 'PasswordException',
  zip: 'invalid zip data',
  docx: 'w:docDefaults',
  pptx: 'LAYOUT_WIDE',
  formulas: 'continue_after_error',
}

test('the built program loads no document library before a document needs it', async () => {
  const scene = await createScene({ files: { 'a.txt': 'a', 'a.pdf': pdfOf(['周报']) } })
  onTestFinished(scene.close)

  async function loadedToRead(file_path: string) {
    const folder = join(scene.cwd, `coverage-${file_path}`)
    scene.model.script(calling('read', { file_path }), 'Done')
    await runCli({ ...scene, env: { ...scene.env, NODE_V8_COVERAGE: folder } }, ['run', 'Read it'])
    const scripts = readdirSync(folder).flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result)
    const code = scripts
      .filter(({ url }) => url.startsWith('file:'))
      .map(({ url }) => readFileSync(fileURLToPath(url), 'utf8'))
      .join()
    return Object.entries(MARKS).flatMap(([library, mark]) => (code.includes(mark) ? [library] : []))
  }

  expect(await loadedToRead('a.txt')).toEqual([])
  expect(await loadedToRead('a.pdf')).toEqual(['pdf'])
  expect(JSON.stringify(scene.model.requests.at(-1))).toContain('周报')
})
