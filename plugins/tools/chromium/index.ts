import { z } from 'zod'
import { type BrowserPage, type Context, messageOf } from '#sdk'
import type { Browser } from '#sdk/node'

export const name = 'chromium'
export const inject = ['host', 'desktop', 'http']
export const Config = z
  .object({
    program: z.string().optional().meta({ title: 'Path of Chrome, Edge or Chromium' }),
    patienceSeconds: z.number().positive().default(20).meta({ title: 'Seconds until a stuck page is closed' }),
  })
  .meta({ title: 'Browser engine' })
export type Config = z.infer<typeof Config>

export function apply(ctx: Context, config: Config): void {
  const pages = new Set<Promise<BrowserPage>>()

  const open: Browser['open'] = (rules, viewport) => {
    const opening = import('./open-page.ts').then(({ openPage }) => openPage(ctx, config, rules, viewport))
    const forget = (): void => void pages.delete(opening)
    pages.add(opening)
    opening.then(({ closed }) => closed).then(forget, forget)
    return opening
  }

  ctx.provide('browser', { open })
  ctx.effect(() => async () => void (await Promise.allSettled([...pages].map(async (page) => (await page).close()))))
  ctx.on('doctor/check', async (report) => {
    const { findChrome } = await import('./find-chrome.ts')
    try {
      report({ topic: 'Browser', status: 'ok', detail: findChrome(ctx.host.env, config.program) })
    } catch (error) {
      report({ topic: 'Browser', status: 'warning', detail: messageOf(error) })
    }
  })
}
