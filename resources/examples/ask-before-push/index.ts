import type { Context, ToolExecution } from 'bridle'

export const inject = ['tools']

function pushIn({ name, arguments: { command } }: ToolExecution): string | undefined {
  return name === 'bash' && typeof command === 'string' ? /\bgit\b.*\bpush\b.*/.exec(command)?.[0] : undefined
}

export function apply(ctx: Context): void {
  ctx.on('tools/pre-execute', (exec, next) =>
    pushIn(exec) ? { kind: 'ask', reason: 'This publishes commits.' } : next(),
  )

  // A guard sees the final arguments, after every listener has had its chance to rewrite them.
  ctx.tools.guard((exec) => (/\s(--force|-f)\b/.test(pushIn(exec) ?? '') ? 'No forced pushes.' : undefined))
}
