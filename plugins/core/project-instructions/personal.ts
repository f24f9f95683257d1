// The user's own instructions, and those that other tools have in their homes.
import { z } from 'zod'
import { BridleError, type Context, type SetupItem } from '#sdk'
import { isWithin } from '#sdk/node'
import { join, relative } from '#sdk/node/paths'
import type { Instruction } from './reader.ts'

declare module '#sdk/rpc' {
  interface RpcMethods {
    'instructions.bring'(input: { file: string }): void
  }
}

export const ownFileOf = ({ host }: Pick<Context, 'host'>): string => join(host.home, 'AGENTS.md')

function othersOf({ setup: { homes } }: Context): string[] {
  return [
    join(homes.claude, 'CLAUDE.md'),
    ...[homes.codex, homes.dsh, homes.agents].map((home) => join(home, 'AGENTS.md')),
  ]
}

export async function offersBeside(ctx: Context, own: Instruction[]): Promise<SetupItem[]> {
  const { fs } = ctx
  const offers = othersOf(ctx).map(async (file): Promise<SetupItem[]> => {
    const stat = await fs
      .resolve(file, { cwd: file })
      .then((target) => fs.stat(target))
      .catch(() => undefined)
    if (!stat?.size || own.some((each) => each.file === file)) return []
    return [
      { kind: 'instructions', name: file, file, origin: 'personal', state: 'offered', bring: 'instructions.bring' },
    ]
  })
  return (await Promise.all(offers)).flat()
}

/** As an import, so that the two tools go on sharing one file. */
export function serveBringing(ctx: Context): void {
  const { fs, setup } = ctx
  ctx.rpc.method('instructions.bring', z.object({ file: z.string() }), async ({ file }) => {
    if (!othersOf(ctx).includes(file))
      throw new BridleError('NOT_FOUND', `${file} is not another tool’s file of instructions.`)
    const target = await fs.resolve(ownFileOf(ctx), { cwd: ctx.host.home })
    const stat = await fs.stat(target)
    const old = stat ? await fs.readText(target) : ''
    const { user } = setup.homes
    const path = (isWithin(user, file) ? `~/${relative(user, file)}` : file)
      .replaceAll('\\', '/')
      .replaceAll(' ', '\\ ')
    const intent = stat ? ({ kind: 'replace', version: stat.version } as const) : ({ kind: 'create' } as const)
    if (!old.includes(`@${path}`))
      await fs.writeText(target, `${old.trimEnd()}${old.trim() ? '\n\n' : ''}@${path}\n`, { intent })
    ctx.emit('setup/changed')
  })
}
