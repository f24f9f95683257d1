// What the whole app uses while nothing happens.
import { cpus } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ElectronApplication } from '@playwright/test'
import { reachResident } from '#sdk/node/resident'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { createScene, type Scene } from '../support/scene.ts'
import { send } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow } from './window.ts'

/** V8 tidies its heaps once, in the first half minute of quiet. */
const SETTLE_MS = 45_000
const PERIOD_MS = 10_000
const PERIODS = 5
const BOTS = 50

/** Of one core, summed over all the app's processes, in each period. */
async function percentOfACore(electron: ElectronApplication): Promise<number[]> {
  // Each reading is of the time since the one before, as a share of all the cores.
  const read = (): Promise<number> =>
    electron.evaluate(({ app }) => app.getAppMetrics().reduce((sum, { cpu }) => sum + cpu.percentCPUUsage, 0))
  await sleep(SETTLE_MS)
  await read()
  const samples: number[] = []
  while (samples.length < PERIODS) samples.push((await sleep(PERIOD_MS).then(read)) * cpus().length)
  return samples
}

/** Through the resident kernel's socket, as the window's forms would. */
async function hireBots({ home, cwd }: Scene): Promise<void> {
  const socket = (await reachResident(home))!
  const kernel = createRpcClient()
  kernel.attach(channelOf(socket))
  for (let number = 1; number <= BOTS; number++) {
    const avatar = { icon: 'bot', color: 'blue' } as const
    const bot = await kernel.call('bots.save', {
      profile: { name: `Bot ${number}`, avatar, role: '', cwd, mode: 'ask', grants: [], budget: {} },
    })
    const schedule = { kind: 'interval', minutes: 24 * 60 } as const
    await kernel.call('routines.save', {
      draft: { botId: bot.id, name: 'Daily', prompt: 'Report.', timeZone: 'UTC', schedule },
    })
  }
  socket.close()
}

export async function measureIdle(): Promise<Figure[]> {
  const scene = await createScene()
  scene.model.script('Hello.')
  try {
    return await inWindow(scene, async (page, electron) => {
      await send(page, 'Hello')
      await page.getByText('Hello.').waitFor()
      const alone = await percentOfACore(electron)
      await hireBots(scene)
      await page.getByRole('button', { name: 'Bots' }).click()
      await page.getByText(`Bot ${BOTS}`).waitFor()
      await page.getByRole('textbox', { name: 'Message' }).focus()
      return [
        { measure: 'idle, with a chat open', samples: alone, unit: '% CPU', target: 1 },
        {
          measure: `the same with ${BOTS} bots, each with a routine`,
          samples: await percentOfACore(electron),
          unit: '% CPU',
          target: 1,
        },
      ]
    })
  } finally {
    await scene.close()
  }
}
