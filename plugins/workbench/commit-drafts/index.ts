import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import type { Draft } from './draft.ts'

export const name = 'commit-drafts'
export const inject = ['llm', 'policy', 'rpc', 'sessionOptions', 'sessions', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** With the model of this session, or else the one that a new session would get. */
    'commitDrafts.write'(input: { cwd: string; sessionId?: string }): Draft
    'commitDrafts.stop'(input: { cwd: string }): void
  }
}

export function apply(ctx: Context): void {
  const { rpc, sessionOptions, sessions, workspaces } = ctx
  const writing = new Map<string, AbortController>()
  const stop = ({ cwd }: { cwd: string }): void =>
    writing.get(cwd)?.abort(new BridleError('GIT_STOPPED', 'The draft was stopped.'))

  const Place = z.object({ cwd: z.string() })
  rpc.method('commitDrafts.write', Place.extend({ sessionId: z.string().optional() }), async ({ cwd, sessionId }) => {
    const { model } = sessionId ? sessionOptions.of(sessions.open(sessionId)) : sessionOptions.defaults(cwd)
    const own = new AbortController()
    stop({ cwd })
    writing.set(cwd, own)
    // The files may still be on their way to the index.
    await ctx.get('git')?.settled(cwd)
    const { writeDraft } = await import('./draft.ts')
    return writeDraft(ctx, workspaces.of(cwd), model, own.signal).finally(
      () => writing.get(cwd) === own && writing.delete(cwd),
    )
  })
  rpc.method('commitDrafts.stop', Place, stop)
  ctx.effect(() => () => writing.forEach((_, cwd) => stop({ cwd })))
}
