import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folderOutsideTmp, hasBubblewrap } from '#test/sandbox.ts'
import { holdWrites } from '#test/write-guard.ts'
import { tryWrites } from './write-trial.ts'

describe.skipIf(!hasBubblewrap())('the trial of a write guard', () => {
  test.each([
    ['holds', (given) => given.writable, undefined],
    ['opens everything', ({ temp }) => [dirname(temp)], 'a forbidden write went through'],
    [
      'opens existing files',
      ({ temp, writable }) => [...writable, join(temp, '../outside/kept')],
      'a forbidden write went through',
    ],
    ['lets a reader write', ({ temp }) => [join(temp, '../work')], 'a forbidden write went through'],
    ['opens nothing', () => [], 'an allowed write was refused'],
  ])('that %s', async (_, opened, fault) => {
    const home = folderOutsideTmp()
    const outcome = await tryWrites(
      { home, env: { PATH: process.env.PATH } },
      {
        confine: (argv, given) => holdWrites(argv, { ...given, writable: opened(given) }),
        interpret: (script) => ['/bin/sh', script],
      },
    ).catch(({ message }) => message)
    expect(outcome).toBe(fault)
    expect(readdirSync(join(home, 'tmp'))).toEqual([])
  })
})
