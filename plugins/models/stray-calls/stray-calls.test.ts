import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { findCallMarkup } from './markup.ts'

const STRAY = 'Let me look.\n<tool_call>\n{"name": "read", "arguments": {"file_path": "a.txt"}}\n</tool_call>'

test.each([
  STRAY,
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">',
  '好的<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read',
  '<|tool_calls_section_begin|>',
  '<tool_call>read\n<arg_key>file_path</arg_key>',
  '<invoke name="read">',
  '<function=read>',
  '[TOOL_CALLS]read{}',
])('%j is a call written as text', (text) => {
  expect(findCallMarkup(text)).toBeDefined()
})

test.each(['Qwen writes `<tool_call>{}`.', `Like this:\n\`\`\`\n${STRAY}\n\`\`\``, 'The <tool_call> tag opens one.'])(
  '%j only talks about one',
  (text) => {
    expect(findCallMarkup(text)).toBeUndefined()
  },
)

test('the model is told that nothing ran, and tries again in the same turn', async () => {
  const k = await startKernel({ files: { 'a.txt': 'apple' } })
  const agent = await k.agent()
  k.model.script(STRAY, { calls: [{ name: 'read', args: { file_path: 'a.txt' } }] }, 'Apple.')

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[1].body.messages.at(-1).content).toContain('starting at <tool_call>. Nothing was run.')
  expect(logged(agent, 'tool/call')).toHaveLength(1)
  expect(logged(agent, 'turn/start')).toHaveLength(1)
})

test('a model that keeps at it is corrected twice a turn, and the turn does not pass for done', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.otherwise(STRAY)
  for (const requests of [3, 6]) {
    expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'STRAY_CALLS' } })
    expect(k.model.requests).toHaveLength(requests)
  }
})
