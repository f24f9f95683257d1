import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { test as base, expect } from '@playwright/test'
import { runCli, startCli } from '../support/cli.ts'
import { createScene, ROOT } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { expectRunWorks, expectSelfTestPasses, expectServeWorks } from './main-job.ts'
import { foreignEnv, must } from './outside.ts'

base.skip(process.platform === 'win32', 'The scripted task runs bash.')

/** A repository with the working tree's files, and nothing installed or built. */
function bareClone(folder: string): string {
  for (const file of must(['git', 'ls-files', '-zco', '--exclude-standard']).split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file))
  must(['git', 'init', '-q'], folder)
  must(['git', 'add', '.'], folder)
  must(['git', '-c', 'user.name=Test', '-c', 'user.email=test@bridle.test', 'commit', '-qm', 'Bridle'], folder)
  return folder
}

function pack(from: string, to: string, ...flags: string[]): string {
  return join(to, must(['npm', 'pack', '--silent', '--pack-destination', to, ...flags], from))
}

const SOURCES = {
  tarball: (place) => pack(ROOT, place, '--ignore-scripts'),
  'git URL': (place) => `git+${pathToFileURL(bareClone(join(place, 'clone')))}`,
}

/** Each installs a source, and returns the command. */
const WAYS = {
  globally(source, place, flags) {
    must(['npm', 'install', '--global', '--prefix', join(place, 'prefix'), ...flags, source], place)
    return join(place, 'prefix/bin/bridle')
  },
  'into an empty project'(source, place, flags) {
    const project = join(place, 'empty')
    mkdirSync(project)
    writeFileSync(join(project, 'package.json'), '{}')
    must(['npm', 'install', ...flags, source], project)
    return join(project, 'node_modules/.bin/bridle')
  },
}

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern
  async place({}, provide) {
    const place = mkdtempSync(join(tmpdir(), 'bridle-npm-'))
    await provide(place)
    rmSync(place, { recursive: true })
  },
})

for (const [source, way, ...flags] of [
  ['tarball', 'globally'],
  ['tarball', 'into an empty project', '--ignore-scripts'],
  ['git URL', 'globally'],
  ['git URL', 'into an empty project'],
]) {
  test(`from a ${source}, ${[way, ...flags].join(' ')}, run and serve do the main job`, async ({ place }) => {
    const command = WAYS[way](SOURCES[source](place), place, flags)
    rmSync(join(place, 'clone'), { recursive: true, force: true })
    const scene = await createScene({ env: { DISPLAY: process.env.DISPLAY ?? 'unused' } })
    const bridle = { ...scene, env: foreignEnv(scene.env), command: [command] }
    console.log(`The command starts on Node ${must(['node', '--version'])}.`)
    try {
      await expectRunWorks(bridle)
      await expectServeWorks(bridle)
      await expectSelfTestPasses(bridle)
      const opening = startCli(bridle, [scene.cwd])
      await opening.printed(/^http/)
      opening.child.kill()
      expect((await opening.finished).stderr).toContain('The npm package has no desktop app')
      scene.model.script(calling('plugin_docs', { topics: ['sdk/tools'] }), 'Read.')
      await runCli(bridle, ['run', '--preset', 'creator', 'Look'])
      expect(scene.model.requests.at(-1).raw).toContain('interface ToolDefinition')
    } finally {
      await scene.close()
    }
  })
}

test('in a bare clone, npm pack builds, and packs no source; npm ci builds nothing', ({ place }) => {
  const clone = bareClone(join(place, 'clone'))
  const files = must(['tar', 'tzf', pack(clone, place)]).split('\n')
  expect(files).toEqual(
    expect.arrayContaining(
      ['main/cli.cjs', 'licences.txt', 'types/node_modules/zod/package.json'].map((file) => `package/out/${file}`),
    ),
  )
  expect(files.filter((file) => /^package\/(plugins|e2e|src-renderer)\//.test(file))).toEqual([])

  rmSync(join(clone, 'out'), { recursive: true })
  must(['npm', 'ci'], clone)
  expect(readdirSync(clone)).not.toContain('out')
})
