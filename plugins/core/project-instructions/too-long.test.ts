import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { estimateText } from '#sdk/shared'
import { startKernel } from '#test/kernel.ts'
import { TOO_LONG } from '#test/script.ts'

const LONG = 'Always run the formatter before you commit a file.\n'.repeat(600)

async function start(contextWindow: number, files: Record<string, string>) {
  const k = await startKernel({ files, models: [{ contextWindow }] })
  k.model.otherwise(({ raw }) => (estimateText(raw) > 8192 ? TOO_LONG : 'OK'))
  return { k, agent: await k.agent() }
}

test.each([
  ['known to be 8k', 8192, 0],
  ['taken to be larger than it is', 128_000, 1],
])('in a window %s, a long AGENTS.md is named as the cause, and shortening it helps', async (_, window, requests) => {
  const { k, agent } = await start(window, { 'AGENTS.md': LONG })
  expect(JSON.stringify(await k.turn(agent, 'hi'))).toMatch(/AGENTS\.md adds about 7\d{3} tokens/)
  expect(k.model.requests).toHaveLength(requests)

  writeFileSync(join(k.cwd, 'AGENTS.md'), 'Be brief.')
  expect(await k.turn(agent, 'again')).toEqual({ kind: 'completed' })
})

test('a short file is not blamed for a long message', async () => {
  const { k, agent } = await start(8192, { 'AGENTS.md': 'Be brief.' })
  expect(await k.turn(agent, LONG + LONG)).toMatchObject({
    code: 'CONTEXT_FULL',
    reason: expect.not.stringContaining('AGENTS'),
  })
})
