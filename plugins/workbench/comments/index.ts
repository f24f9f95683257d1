// Puts the user's comments on lines of diffs into words for the agent.
import { z } from 'zod'
import { type Context, maskDeep, maskFor } from '#sdk'
import { pathsOf } from '#sdk/node'
import { type Comment, inOrder, MAX_COMMENTS, placeOf } from './comment.ts'

export const name = 'comments'
export const inject = ['agents', 'policy', 'rpc']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** `before` is said of lines of the older text, in the user's language. */
    'comments.word'(input: { sessionId: string; comments: Comment[]; before: string }): string
  }
}

const Input = z.object({
  sessionId: z.string(),
  before: z.string(),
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

export function apply(ctx: Context): void {
  ctx.rpc.method('comments.word', Input, async ({ sessionId, comments, before }) => {
    const agent = await ctx.agents.resume(sessionId)
    const { workspace } = agent
    await ctx.policy.learn(workspace)
    const isDenied = ctx.policy.readDenials(workspace)
    await ctx.get('secrets')?.learnUploads(
      agent,
      comments.map(({ path, code }) => ({ path, text: code })),
    )
    const parts: string[] = []
    for (const [index, comment] of inOrder(comments).entries()) {
      const { path, side, code, text } = comment
      const isHidden = isDenied(pathsOf(workspace).resolve(workspace.root, path))
      const quoted = isHidden ? [] : maskDeep(code, maskFor(agent)).split('\n')
      const place = `${index + 1}. ${placeOf(comment)}${side === 'before' ? ` ${before}` : ''}`
      parts.push([place, ...quoted.map((line) => `> ${line}`), text.trim()].join('\n'))
    }
    return parts.join('\n\n')
  })
}
