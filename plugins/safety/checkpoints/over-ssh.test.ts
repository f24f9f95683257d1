import { expect, onTestFinished, test, vi } from 'vitest'
import { hasSsh } from '../../../e2e/launch/machine.ts'
import { PAUSE, REPOSITORY } from '#test/repository.ts'
import { picture, startUndoing } from '#test/undo.ts'

test.runIf(hasSsh())(
  'over SSH, undo restores files and the repository with many requests on their way at once',
  async () => {
    vi.stubEnv('BRIDLE_TEST_OVER_SSH', '1')
    onTestFinished(() => void vi.unstubAllEnvs())
    const files = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`lib/${index}`, `${index}`]))
    const { k, agent, checkpoints, during, save, sh, state } = await startUndoing({ profile: 'app', files })
    sh(REPOSITORY)
    let wanted = state()
    await during(`${PAUSE}; rm -rf lib .git .env notes.md`, async () => {
      await save('notes.md', 'My paragraph\n')
      wanted = { ...wanted, files: picture(k.cwd, ['.git', 'node_modules']) }
    })

    const { fs } = agent.workspace
    const inspect = fs.inspect.bind(fs)
    let [waiting, most] = [0, 0]
    vi.spyOn(fs, 'inspect').mockImplementation((target) => {
      most = Math.max(most, ++waiting)
      return inspect(target).finally(() => waiting--)
    })
    expect(await checkpoints.revert(agent, { direction: 'undo' })).toMatchObject({ conflicts: [], failures: [] })
    expect(state()).toEqual(wanted)
    expect(most).toBeGreaterThan(20)
  },
  90_000,
)
