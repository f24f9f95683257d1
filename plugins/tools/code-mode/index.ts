import type { Context, ResultBlock } from '#sdk'
import type { Config } from './config.ts'

export { Config } from './config.ts'
export const name = 'code-mode'
export const inject = ['tools', 'presets', 'systemPrompt', 'isolates']

const MAX_CODE_CHARS = 500_000

export function apply(ctx: Context, config: Config): void {
  const { tools, isolates } = ctx
  ctx.presets.register({
    id: 'code',
    description: 'The model calls the tools from programs that it writes.',
    with: ['run_code'],
  })
  ctx.systemPrompt.section({
    name: 'code-mode',
    order: 200,
    essential: true,
    async text({ agent }) {
      const callable = tools.programSchemas(agent)
      return callable.length > 0 ? (await import('./declarations.ts')).describeTools(callable) : undefined
    },
  })
  tools.register<{ code: string; description?: string }, ResultBlock[]>({
    name: 'run_code',
    description:
      'Run a TypeScript program that calls the tools declared in the prompt. You get only what it prints or returns.',
    parameters: {
      type: 'object',
      properties: {
        code: { type: 'string', minLength: 1, maxLength: MAX_CODE_CHARS, description: 'The body of an async function' },
        description: { type: 'string', description: 'What it does, in a few words' },
      },
      required: ['code'],
    },
    optIn: true,
    // Each call of a program is judged by itself.
    noMoreThan: [],
    runsPrograms: true,
    // The program reaches nothing but the tools, and each of its calls is judged by itself.
    effects: () => [],
    execute: async ({ code }, exec) =>
      (await import('./program.ts')).runProgram({ tools, isolates }, code, exec, config),
    output: { render: (_, blocks) => blocks },
  })
}
