// Gives the user's comments on lines of diffs to the agent.
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import {
  BridleError,
  type Context,
  createUserMessage,
  MAX_EDITED_BYTES,
  MAX_MESSAGE_CHARS,
  maskDeep,
  maskFor,
  type Workspace,
} from '#sdk'
import { pathsOf } from '#sdk/node'
import { lineOfQuote } from '#sdk/shared/quoted-lines'
import { type Comment, inOrder, MAX_COMMENTS, placeOf } from './comment.ts'

export const name = 'comments'
export const inject = ['agents', 'policy', 'rpc']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The `words` are in the user's language. `before` is said of lines of the older text, and `gone` of those that changed since. */
    'comments.send'(input: {
      sessionId: string
      comments: Comment[]
      words: Record<'heading' | 'before' | 'gone', string>
    }): void
  }
}

const Input = z.object({
  sessionId: z.string(),
  words: z.object({ heading: z.string(), before: z.string(), gone: z.string() }),
  comments: z
    .array(
      z.object({
        id: z.string(),
        path: z.string(),
        side: z.enum(['before', 'after']),
        line: z.int(),
        endLine: z.int(),
        code: z.string(),
        text: z.string(),
      }),
    )
    .max(MAX_COMMENTS),
})

async function linesOf({ fs, root }: Workspace, path: string): Promise<string[]> {
  const target = await fs.resolve(path, { cwd: root })
  const isReadable = target.inside && ((await fs.stat(target))?.size ?? Infinity) <= MAX_EDITED_BYTES
  return isReadable ? (await fs.readText(target)).split(/\r\n?|\n/) : []
}

export function apply(ctx: Context): void {
  ctx.rpc.method('comments.send', Input, async ({ sessionId, comments, words }) => {
    const agent = await ctx.agents.resume(sessionId)
    const { workspace } = agent
    await ctx.policy.learn(workspace)
    const isDenied = ctx.policy.readDenials(workspace)
    await ctx.get('secrets')?.learnUploads(
      agent,
      comments.map(({ path, code }) => ({ path, text: code })),
    )
    const parts = [words.heading]
    let file: { path: string; lines: string[] } | undefined
    for (const [index, comment] of inOrder(comments).entries()) {
      const { path, side, code, text } = comment
      const isHidden = isDenied(pathsOf(workspace).resolve(workspace.root, path))
      const quoted = isHidden ? [] : maskDeep(code, maskFor(agent)).split('\n')
      if (file?.path !== path) file = { path, lines: isHidden ? [] : await linesOf(workspace, path).catch(() => []) }
      // The file may have been edited since the comment was written.
      const line = side === 'before' || isHidden ? comment.line : lineOfQuote(comment, file.lines)
      const now = line ? { ...comment, line, endLine: line + comment.endLine - comment.line } : comment
      const remark = side === 'before' ? words.before : line ? '' : words.gone
      const place = `${index + 1}. ${placeOf(now)} ${remark}`.trimEnd()
      parts.push([place, ...quoted.map((each) => `> ${each}`), text.trim()].join('\n'))
    }
    const [id, text] = [randomUUID(), parts.join('\n\n').toWellFormed()]
    if (text.length > MAX_MESSAGE_CHARS)
      throw new BridleError('TOO_MANY', `The comments are over ${MAX_MESSAGE_CHARS} characters together. Shorten some.`)
    if (!ctx.bail('session/told', sessionId, { id, text }))
      agent.steer(createUserMessage({ id, content: [{ type: 'text', text }] }))
  })
}
