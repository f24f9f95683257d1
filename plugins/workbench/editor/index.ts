import { z } from 'zod'
import type { Context, FilePlace, Session } from '#sdk'
import { resolve } from '#sdk/node/paths'
import { placeOfBackup } from './backup-key.ts'

export const name = 'editor'
export const inject = ['systemPrompt', 'policy', 'rpc', 'storage']

const MAX_SELECTED_CHARS = 8000

const Focus = z.object({
  cwd: z.string(),
  path: z.string(),
  unsaved: z.boolean(),
  selection: z.object({ from: z.int(), to: z.int(), text: z.string() }).optional(),
})
export type Focus = z.infer<typeof Focus>

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The files of a folder that have unsaved text. */
    'editor.unsaved'(input: { cwd: string }): string[]
  }
  interface RpcFeeds {
    /** For as long as a window watches this, the user's messages in that folder come with it. It has no values. */
    'editor.focus'(input: Focus): never
  }
}

function describe({ path, unsaved, selection }: Focus): string {
  const open = `The user has ${path} open in the editor${unsaved ? ', with unsaved changes' : ''}.`
  if (!selection) return open
  const { from, to, text } = selection
  const shown = text.slice(0, MAX_SELECTED_CHARS).toWellFormed()
  return `${open} Selected, in lines ${from} to ${to}:\n${shown}${shown.length < text.length ? '\n[The rest is cut.]' : ''}`
}

export function apply(ctx: Context): void {
  const { policy } = ctx
  const watched = new Set<Focus>()
  /** By message. What counts is what the user saw when sending it, not where they browse while the agent works. */
  const whenSent = new Map<string, Focus | undefined>()
  const current = new WeakMap<Session, Focus | undefined>()

  ctx.rpc.feed('editor.focus', Focus, (focus) => {
    watched.add(focus)
    return () => watched.delete(focus)
  })
  const unsaved = (): FilePlace[] =>
    ctx.storage
      .open('ui-state')
      .keys()
      .flatMap((key) => placeOfBackup(key) ?? [])
  ctx.on('editor/unsaved', unsaved)
  ctx.rpc.method('editor.unsaved', z.object({ cwd: z.string() }), (input) =>
    unsaved().flatMap(({ cwd, path }) => (cwd === input.cwd ? path : [])),
  )
  ctx.on('session/event', ({ header }, { type, data }) => {
    if (type === 'inbox/remove') whenSent.delete(data.id)
    if (type === 'inbox/add' && data.message.source.kind === 'user')
      whenSent.set(
        data.message.id,
        [...watched].findLast(({ cwd }) => cwd === header.cwd),
      )
  })
  ctx.on('agent/pre-step', async ({ agent, messages }, next) => {
    for (const { id } of messages.filter((message) => whenSent.has(message.id))) {
      const focus = whenSent.get(id)
      current.set(agent.session, focus)
      whenSent.delete(id)
      if (focus?.selection) await ctx.get('secrets')?.learnFile(agent, focus.path, focus.selection.text)
    }
    return next()
  })
  ctx.systemPrompt.context({
    name: 'editor',
    order: 50,
    text({ agent: { session, workspace } }) {
      const focus = current.get(session)
      return focus && !policy.readDenials(workspace)(resolve(workspace.root, focus.path)) ? describe(focus) : undefined
    },
  })
}
