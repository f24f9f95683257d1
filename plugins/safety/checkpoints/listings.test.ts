import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { bash, paths, picture, startUndoing } from '#test/undo.ts'

test('in a large workspace only changed folders are listed again, and no kind of change is missed', async () => {
  const names = Array.from({ length: 2100 }, (_, index) => `f${index % 10}/${index}`)
  const files = Object.fromEntries(names.map((name) => [name, 'old\n']))
  const { k, agent, turn, sh, last, undo } = await startUndoing({ files })
  // So that no file counts as too young to be trusted.
  await sleep(2100)
  await turn(bash('touch first'), bash('touch second'))

  const listed = vi.spyOn(agent.workspace.fs, 'inspectDir')
  sh('cp -p f0/0 ../dated; echo own > f0/0; touch -r ../dated f0/0; echo own > f1/mine; ln f2/2 ../linked')
  const before = picture(k.cwd)
  await turn(
    bash('echo bad | tee f0/0 f1/mine ../linked; chmod +x f3/3; mv f4/4 f4/moved; rm f5/5; ln -sf 16 f6/6'),
    bash('touch -r f8 ../dated; echo new > f8/new; touch -r ../dated f8'),
  )
  expect(paths(last()!.files).toSorted()).toEqual([
    'f0/0',
    'f1/mine',
    'f2/2',
    'f3/3',
    'f4/4',
    'f4/moved',
    'f5/5',
    'f6/6',
    'f8/new',
  ])
  const folders = listed.mock.calls.map(([{ displayPath }]) => displayPath)
  expect(folders).toContain('f6')
  expect(folders).not.toContain('f7')
  await undo({ turn: 2 })
  expect(picture(k.cwd)).toEqual(before)
})
