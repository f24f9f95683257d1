import { z } from 'zod'
import type { Context } from '#sdk'
import type { BrowserArgs } from './arguments.ts'
import { definition, type Report } from './definition.ts'
import { followJobs } from './job-ports.ts'
import type { OpenPages } from './open-pages.ts'

export const name = 'browser'
export const inject = ['browser', 'tools', 'policy', 'permissions', 'attachments', 'agents', 'workspaces', 'rpc']
export const Config = z
  .object({
    idleSeconds: z.number().positive().default(60).meta({ title: 'Seconds until an unused page is closed' }),
  })
  .meta({ title: 'Browser' })

export function apply(ctx: Context, { idleSeconds }: z.infer<typeof Config>): void {
  const jobs = followJobs(ctx)
  let pages: OpenPages | undefined

  async function load(): Promise<OpenPages> {
    const { OpenPages } = await import('./open-pages.ts')
    return (pages ??= new OpenPages(ctx, jobs, idleSeconds * 1000))
  }

  ctx.tools.register<BrowserArgs, Report>({
    ...definition,
    execute: async (_, exec) => (await import('./perform.ts')).perform(ctx, (await load()).ofAgent(exec.agent), exec),
  })
  ctx.rpc.onDemand('browser', async () => (await import('./rpc.ts')).servePages(ctx, load))
  ctx.on('session/event', ({ id }, { type, data }) => {
    if (type === 'inbox/add' && data.message.source.kind === 'user') pages?.handBack(id)
    if (type === 'turn/end') pages?.endWhenIdle(id)
  })
  ctx.on('session/deleting', (id) => pages?.end(id))
  ctx.effect(() => async () => pages?.end())
}
