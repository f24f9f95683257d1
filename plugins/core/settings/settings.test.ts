import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { describeProblem } from '#sdk'
import { startKernel } from '#test/kernel.ts'

async function withFile(content, options = {}) {
  const k = await startKernel({ settings: null, ...options })
  const file = join(k.home, 'settings.yaml')
  writeFileSync(file, content)
  return { ...k, file, settings: k.ctx.settings, options: () => k.ctx.sessionOptions.defaults(k.cwd) }
}

test("a workspace's settings apply once trusted, under the flags, and never set the mode or providers", async () => {
  const own = 'model: own/model\npreset: minimal\nmode: full\nproviders: {}\n'
  const k = await withFile('model: user/model\n', {
    files: { '.bridle/settings.yaml': own },
    flags: { preset: 'standard' },
  })
  expect(k.options()).toMatchObject({ model: 'user/model', mode: 'ask' })

  const trust = k.settings.trustOf(k.cwd)
  expect(trust).toMatchObject({ state: 'undecided', text: own })
  k.settings.setTrust(k.cwd, trust.hash, true)
  expect(k.options()).toMatchObject({ model: 'own/model', mode: 'ask', preset: 'standard' })
  expect(k.settings.problems(k.cwd).map(({ key, severity }) => `${severity} ${key}`)).toEqual([
    'warning mode',
    'warning providers',
  ])

  writeFileSync(join(k.cwd, '.bridle/settings.yaml'), 'model: pulled/model\n')
  expect(k.settings.trustOf(k.cwd).state).toBe('undecided')
  expect(k.options().model).toBe('user/model')
})

test.each([
  ['theme: dark\nmode: yolo\n', /settings\.yaml:2: mode: .*"read-only"/],
  ['theme: dark\nmodel: flash\n', /:2: model: Write it as provider\/model/],
  ['mode: ask\nmode: auto\n', /:2: mode: Map keys must be unique/],
  ['providers:\n\tgateway: {}\n', /:2: gateway: Tabs are not allowed/],
  ['providers:\n  gateway:\n    api: telepathy\n', /:3: providers\.gateway\.api/],
  ['budget:\n  turn: {}\n\tsession: {}\n', /:3: session: .*spaces, not tabs/],
  ['```yaml\nmode: auto\n```\n', /:1: .*Remove the ``` lines/],
  ['# Mine\rmode: auto\r', /bare carriage return/],
  ['mode:\u00a0auto\ntheme: dark\n', /:1: mode: .*no-break/],
  ['mode：auto\n', /:1: .*key: value/],
  [Buffer.from('\ufeffmode: auto\n', 'utf16le'), /not UTF-8/],
  [`# ${'x'.repeat(1024 * 1024)}`, /limit of 1 MiB/],
])('a broken file is explained and never overwritten (%#)', async (content, message) => {
  const k = await withFile(content)
  expect(k.settings.problems().map(describeProblem).join('\n')).toMatch(message)
  expect(() => k.settings.set(['language'], 'zh')).toThrow(message)
  expect(readFileSync(k.file).equals(Buffer.from(content))).toBe(true)
})

test.each([
  ['', 'theme: dark\n'],
  ['# Mine\n', '# Mine\n\ntheme: dark\n'],
  ['# Mine\nmode: auto # for now\nlater: 1\n', '# Mine\nmode: auto # for now\nlater: 1\ntheme: dark\n'],
  ['\ufeff# 我的\r\ntheme: light\r\n', '# 我的\r\ntheme: dark\r\n'],
])('a change keeps comments, unknown keys and line endings: %j', async (before, after) => {
  const k = await withFile(before)
  k.settings.set(['theme'], 'dark')
  expect(readFileSync(k.file, 'utf8')).toBe(after)
})

test('a wrong value is refused before it is written', async () => {
  const k = await withFile('mode: auto\n')
  await expect(k.client().call('settings.set', { path: ['mode'], value: 'yolo' })).rejects.toThrow(
    'mode: Invalid option',
  )
  expect(readFileSync(k.file, 'utf8')).toBe('mode: auto\n')
})

test('an edit by hand applies to the next request and reaches the window', async () => {
  const k = await startKernel()
  const appearance = k.client().watch('settings.appearance', {})
  const agent = await k.agent()
  k.model.otherwise('Yes')
  await k.turn(agent, 'one')
  const file = join(k.home, 'settings.yaml')
  writeFileSync(file, `${readFileSync(file, 'utf8')}preset: minimal\ntheme: dark\n`)
  await k.turn(agent, 'two')

  expect(k.model.requests[1].body.tools.map((tool) => tool.function.name).sort()).toEqual([
    'bash',
    'str_replace_editor',
  ])
  await expect.poll(() => appearance.map(({ theme }) => theme)).toEqual(['system', 'dark'])
})
