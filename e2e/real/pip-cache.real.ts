// pip keeps a download only if the server lets it, which not every mirror does. This one does.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { strToU8, zipSync } from 'fflate'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { onPath } from '../launch/machine.ts'

const WHEEL = 'sample-1-py3-none-any.whl'
const CONTENT = {
  'sample-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: sample\nVersion: 1\n',
  'sample-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  'sample-1.dist-info/RECORD': '',
}

test.skipIf(!onPath('pip'))('pip downloads once in two sessions, from a mirror that allows caching', async () => {
  let downloads = 0
  const mirror = createServer(({ url }, response) => {
    if (!url.endsWith('.whl'))
      return response.setHeader('content-type', 'text/html').end(`<a href="/${WHEEL}">${WHEEL}</a>`)
    downloads++
    const files = Object.entries(CONTENT).map(([name, text]) => [name, strToU8(text)])
    response.setHeader('cache-control', 'max-age=86400, public').end(zipSync(Object.fromEntries(files)))
  })
  await once(mirror.listen(0, '127.0.0.2'), 'listening')
  onTestFinished(() => void mirror.close())
  const host = `127.0.0.2:${mirror.address().port}`
  const first = await startKernel({ env: { PIP_INDEX_URL: `http://${host}/simple`, PIP_TRUSTED_HOST: host } })
  for (const k of [first, await first.another()]) {
    k.answer('allowed-once')
    const { content } = await k.call(await k.agent({ mode: 'auto' }), 'bash', {
      command: 'pip download -d /tmp/got sample',
    })
    expect(textOf(content)).toContain('Successfully downloaded sample')
  }
  expect(downloads).toBe(1)
})
