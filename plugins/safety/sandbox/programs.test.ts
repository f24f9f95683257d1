// Real programs that need sockets, or settings to write. They need no registry.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, pathWithoutLandlock, sandboxed } from '#test/sandbox.ts'
import { findBrowser, onPath } from '../../../e2e/launch/machine.ts'

describe.skipIf(!hasBubblewrap()).each(['as it is', 'without Landlock'])(
  'programs in the sandbox, on this kernel %s',
  { timeout: 120_000 },
  (kernel) => {
    const path = () => (kernel === 'as it is' ? {} : { PATH: pathWithoutLandlock() })

    test.skipIf(!findBrowser())('headless Chromium runs a page', async () => {
      const files = { 'page.html': '<body><script>document.body.append(6 * 7)</script>' }
      const { run } = await sandboxed('auto', { files, env: path() })
      const asRoot = process.getuid() === 0 ? '--no-sandbox' : ''
      const flags = `--headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run ${asRoot}`
      expect(await run(`'${findBrowser()}' ${flags} --dump-dom page.html 2>/dev/null`)).toContain('</script>42')
    })

    test.skipIf(!onPath('soffice'))('LibreOffice converts a document', async () => {
      const { k, run } = await sandboxed('auto', {
        files: { '周报.txt': 'hello' },
        env: { LC_ALL: 'C.UTF-8', ...path() },
      })
      expect(await run('soffice --headless --convert-to pdf 周报.txt')).not.toMatch(/sandbox|Exit code/)
      expect(readFileSync(join(k.cwd, '周报.pdf'), 'latin1')).toMatch(/^%PDF/)
    })
  },
)
