// A git repository of 100,000 files, 10,000 of them in one folder, against one of a single file.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { createScene, type Scene } from '../support/scene.ts'
import { composer } from '../support/window.ts'
import { type Figure, repeat } from './figures.ts'
import { inWindow, keyToPaint, longestTask, now } from './window.ts'

const LAUNCHES = 3
const WORDS = 'account billing cart dialog editor export gateway history invoice layout'.split(' ')
/** A name as it is written, letters scattered over a path, and a name in the crowded folder. */
const QUERIES = ['invoice-cart', 'p7gtwyhst', 'photo-9876']
const ANSWERED = '[role=listbox][aria-busy=false] [role=option]'

function fill(cwd: string): void {
  for (let module = 0; module < 900; module++) {
    const folder = join(cwd, `packages/package-${module % 30}/src/module-${module}`)
    mkdirSync(folder, { recursive: true })
    for (const first of WORDS) for (const second of WORDS) writeFileSync(join(folder, `${first}-${second}.ts`), '')
  }
  mkdirSync(join(cwd, 'assets'))
  for (let photo = 0; photo < 10_000; photo++) writeFileSync(join(cwd, `assets/photo-${photo}.png`), '')
}

function commit(cwd: string): void {
  const settings = ['user.name=Bench', 'user.email=bench@example.test', 'commit.gpgsign=false', 'gc.auto=0']
  for (const command of ['init --quiet', 'add .', 'commit --quiet --message=Start'])
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...command.split(' ')], { cwd })
}

/** Launches, until the composer has taken a key and the explorer shows the workspace. */
function launch<More>(
  scene: Scene,
  more: (page: Page) => Promise<More>,
): Promise<{ open: number; task: number } & More> {
  const started = performance.now()
  return inWindow(scene, async (page) => {
    await composer(page).press('a')
    await keyToPaint(page, 'ControlOrMeta+Shift+E', '[role=treeitem]')
    const open = performance.now() - started
    // Git's marks come after the tree.
    await page.getByRole('treeitem', { name: /^README\.md./ }).waitFor()
    return { open, task: await longestTask(page, 0), ...(await more(page)) }
  })
}

async function browse(page: Page): Promise<{ folder: number; cold: number; keys: number[]; later: number }> {
  const since = await now(page)
  await page.getByRole('tree').press('Home')
  const folder = await keyToPaint(page, 'ArrowRight', '[role=treeitem][aria-level="2"]')
  await page.keyboard.press('ArrowLeft')

  const cold = await keyToPaint(page, 'ControlOrMeta+P', ANSWERED)
  const keys: number[] = []
  for (const query of QUERIES) {
    await page.keyboard.press('ControlOrMeta+A')
    for (const [index, key] of Array.from(query).entries())
      keys.push(await keyToPaint(page, key, `[role=combobox][value="${query.slice(0, index + 1)}"] ~ ${ANSWERED}`))
  }
  await page.getByRole('option', { name: /^photo-9876\.png/ }).waitFor()
  return { folder, cold, keys, later: await longestTask(page, since) }
}

export async function measureWorkspace(): Promise<Figure[]> {
  const scene = await createScene({ files: { 'README.md': 'A project.\n' } })
  try {
    commit(scene.cwd)
    writeFileSync(join(scene.cwd, 'README.md'), 'A project that has changed.\n')
    const small = await repeat(LAUNCHES, () => launch(scene, async () => ({})))
    fill(scene.cwd)
    commit(scene.cwd)
    writeFileSync(join(scene.cwd, 'README.md'), 'A project that has grown.\n')
    const large = await repeat(LAUNCHES, () => launch(scene, browse))

    const figure = (measure: string, samples: number[], target?: number): Figure => ({
      measure,
      samples,
      unit: 'ms',
      target,
    })
    const each = (name: 'open' | 'task' | 'folder' | 'cold' | 'later'): number[] => large.map((run) => run[name])
    return [
      figure(
        'launch to a usable composer and explorer, 1 file',
        small.map(({ open }) => open),
      ),
      figure('launch to a usable composer and explorer, 100,000 files', each('open')),
      figure(
        'longest task of that launch, 1 file',
        small.map(({ task }) => task),
      ),
      figure('longest task of that launch, 100,000 files', each('task')),
      figure('opening a folder of 10,000 entries', each('folder')),
      figure('quick open in 100,000 files: first answer', each('cold')),
      figure(
        'quick open in 100,000 files: key to results',
        large.flatMap(({ keys }) => keys),
        100,
      ),
      figure(
        'quick open in 100,000 files: slowest key of a launch',
        large.map(({ keys }) => Math.max(...keys)),
        100,
      ),
      figure('longest task with that folder and quick open', each('later')),
    ]
  } finally {
    await scene.close()
  }
}
