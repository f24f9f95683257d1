import { z } from 'zod'
import { type Context, describeProblem } from '#sdk'
import { LayeredSettings } from './service.ts'

export const name = 'settings'
export const inject = ['host', 'storage', 'rpc']

export function apply(ctx: Context): void {
  const { rpc } = ctx
  const settings = new LayeredSettings(ctx)

  rpc.method('settings.set', z.object({ path: z.array(z.string()).min(1), value: z.json().optional() }), (input) =>
    settings.set(input.path, input.value),
  )
  rpc.method('settings.trust', z.object({ cwd: z.string(), hash: z.string(), trusted: z.boolean() }), (input) =>
    settings.setTrust(input.cwd, input.hash, input.trusted),
  )
  rpc.state(
    'settings.status',
    z.object({ cwd: z.string().optional() }),
    ({ cwd }) => ({
      file: settings.file,
      problems: settings.problems(cwd),
      trust: cwd === undefined ? { state: 'nothing-to-trust' as const } : settings.trustOf(cwd),
    }),
    'settings/changed',
  )
  rpc.state('settings.appearance', z.strictObject({}), () => settings.appearance(), 'settings/changed')

  ctx.on('doctor/check', (report) => {
    const problems = settings.problems()
    if (problems.length === 0) report({ topic: 'Settings', status: 'ok', detail: settings.file })
    for (const problem of problems)
      report({ topic: 'Settings', status: problem.severity, detail: describeProblem(problem) })
  })
}
