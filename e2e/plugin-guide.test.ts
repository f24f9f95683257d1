// docs/writing-plugins.md and the declarations in out/types, as an author meets them.
import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { runCli } from './support/cli.ts'
import { startKernel } from './support/kernel.ts'
import { example, loadPlugin, pluginFolder } from './support/plugins.ts'
import { ROOT, writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'

const guide = readFileSync(join(ROOT, 'docs/writing-plugins.md'), 'utf8')
const sectionOf = (heading, page = guide) => page.split(/^## /m).find((section) => section.startsWith(heading))

/** The blocks that begin with their file's name. JSON has no comments, so there the name ends the text before. */
function filesIn(heading, page = guide) {
  const blocks = sectionOf(heading, page).matchAll(
    /(?:^```\w+\n(?:\/\/|#) (\S+)|`(\S+\/\S+)`:\n\n```json)\n([^]*?)^```/gm,
  )
  return Object.fromEntries([...blocks].map(([, inside, before, text]) => [inside ?? before, text]))
}

const smallPlugins = { ...filesIn('Commands'), ...filesIn('Events'), ...filesIn('Panels') }
const keeping = (title, text) => calling('keep_note', { title, text })

test('the guide leads from an empty file to an installed plugin, and to a row of a patch', async () => {
  const k = await startKernel()
  const sent = () => JSON.stringify(k.model.requests.at(-1).body.messages)
  writeFiles(k.cwd, filesIn('First plugin'))
  expect((await runCli(k, ['plugin', 'add', '--yes', './notes'])).code).toBe(0)
  k.model.script(keeping('release', 'on Friday'), 'Kept.')
  await runCli(k, ['run', '--mode', 'full', 'Keep a note'])
  expect(sent()).toContain('Notes so far: 1')

  writeFiles(k.cwd, filesIn('Adding a permission'))
  expect((await runCli(k, ['plugin', 'add', './notes'])).code).toBe(2)
  expect((await runCli(k, ['plugin', 'add', '--yes', './notes'])).code).toBe(0)
  k.model.script('On Friday.')
  await runCli(k, ['run', 'When?'])
  expect(sent()).toContain('release: on Friday')

  await runCli(k, ['plugin', 'remove', 'notes'])
  writeFiles(k.cwd, filesIn('Loading from a patch'))
  k.model.script(keeping('lunch', 'at noon'), 'Kept.')
  await runCli(k, ['run', '--mode', 'full', '--patch', 'dev.yaml', 'Keep a note'])
  expect(sent()).toContain('lunch: at noon')
})

test('the smaller examples and the dsh package install and run', async () => {
  const k = await startKernel()
  const dshPage = readFileSync(join(ROOT, 'docs/dsh-plugins.md'), 'utf8')
  writeFiles(k.cwd, { ...smallPlugins, ...filesIn('Packages', dshPage) })
  for (const source of ['team.ts', 'ask-first.ts', 'counter.ts', 'dsh-my-plugin'])
    expect((await runCli(k, ['plugin', 'add', '--yes', `./${source}`])).code).toBe(0)
  k.model.script(calling('shout', { text: 'quiet' }), 'Done.')
  await runCli(k, ['run', 'Shout'])
  expect(k.model.requests.at(-1).body.messages.at(-1).content).toBe('QUIET')
})

test('an isolate has the services and globals that the guide lists, and not those that it rules out', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const named = (text) => [...text.matchAll(/`([\w.]+)`/g)].map(([, name]) => name)
  const [present, absent] = /an isolate has (.*) It has no (.*)/.exec(guide).slice(1).map(named)
  const services = [
    ...sectionOf('Services')
      .split('\n\n')[2]
      .matchAll(/^\| `(\w+)`/gm),
  ].map(([, name]) => name)
  expect(services).toContain('tools')
  const source = `export const inject = ${JSON.stringify(services)}
export function apply(ctx) {
  const has = (name) => name.split('.').reduce((holder, key) => holder?.[key], globalThis) !== undefined
  ctx.tools.register({ name: 'has', description: '', parameters: { type: 'object' }, execute: ({ names }) => names.filter(has).join() })
}`
  expect((await loadPlugin(k, pluginFolder(k, source), { grants: {} })).status).toEqual({ state: 'active' })
  const found = await k.call(await k.agent(), 'has', { names: [...present, ...absent] })
  expect(textOf(found.content)).toBe(present.join())
})

test('the guide and the examples type-check against an installed Bridle, and a mistake does not', async () => {
  const k = await startKernel()
  for (const shipped of ['package.json', 'out/types'])
    cpSync(join(ROOT, shipped), join(k.cwd, 'node_modules/bridle', shipped), { recursive: true })
  cpSync(join(ROOT, 'out/types/node_modules/zod'), join(k.cwd, 'node_modules/zod'), { recursive: true })
  const files = {
    'first.ts': filesIn('First plugin')['notes/index.ts'],
    'second.ts': filesIn('Adding a permission')['notes/index.ts'],
    ...smallPlugins,
    'events.ts': filesIn('Types')['notes/events.ts'],
    'word-count.ts': readFileSync(join(example('word-count'), 'index.ts'), 'utf8'),
    'ask-before-push.ts': readFileSync(join(example('ask-before-push'), 'index.ts'), 'utf8'),
    'mistakes.ts': `import type { Context, Session } from 'bridle'
export function apply(ctx: Context, session: Session): void {
  session.append('notes/kept', { title: 'fine' })
  session.append('notes/kept', { title: 1 })
  ctx.tools.regster()
  ctx.on('tools/pre-execute', () => ({ kind: 'approve' }))
}`,
  }
  writeFiles(k.cwd, files)
  const flags = /^npx tsc (.*) index\.ts$/m.exec(guide)[1].split(' ')
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc')
  const { stdout } = spawnSync(process.execPath, [tsc, ...flags, ...Object.keys(files)], {
    cwd: k.cwd,
    encoding: 'utf8',
  })
  expect(stdout.match(/^\S[^,\n]*/gm)).toEqual(['mistakes.ts(4', 'mistakes.ts(5', 'mistakes.ts(6'])
})
