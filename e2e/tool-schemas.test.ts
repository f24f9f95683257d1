import { expect, test } from 'vitest'
import { startKernel } from './support/kernel.ts'

// llama.cpp makes a grammar of the tools. It refuses a pattern without anchors, and a bound of 2,000 voids the grammar.
test('the tools of a first request have no pattern and no bound that llama.cpp cannot compile', async () => {
  const k = await startKernel()
  k.model.script('Done')
  await k.turn(await k.agent(), 'go')
  const tools = JSON.stringify(k.model.requests[0].body.tools)
  expect(tools).toContain('"name":"subagent"')
  expect(tools.match(/"pattern":"[^"]*"|"(min|max)(Length|Items)":\d{4,}/g)).toBeNull()
})
