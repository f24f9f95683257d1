import { type Agent, type Context, createPluginMessage, type Projection } from '#sdk'

export const name = 'changed-files'
export const inject = ['sessionProjections']

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The version of each file that the model takes to be current. */
    believedFiles: Record<string, string | undefined>
  }
}

const MAX_LISTED = 50

const believedFiles: Projection<'believedFiles'> = {
  key: 'believedFiles',
  onCopy: 'reset-on-import',
  init: () => ({}),
  apply(files, { type, data }) {
    if (type === 'file/seen') return { ...files, [data.path]: data.version }
    return type === 'file/changed'
      ? { ...files, ...Object.fromEntries(data.paths.map((path) => [path, undefined])) }
      : files
  },
}

/** When work resumes, tells the model which of the files that it read or wrote have changed since. */
export function apply(ctx: Context): void {
  const { sessionProjections } = ctx
  sessionProjections.register(believedFiles)

  async function findChanges({ session, workspace: { fs, root } }: Agent): Promise<{ path: string; line: string }[]> {
    const believed = Object.entries(sessionProjections.stateOf(session, 'believedFiles')).filter(
      ([, version]) => version,
    )
    const checks = believed.map(async ([path, version]) => {
      const target = await fs.resolve(path, { cwd: root })
      const stat = await fs.stat(target)
      return stat?.version === version ? [] : [{ path, line: `- ${target.displayPath}${stat ? '' : ' (deleted)'}` }]
    })
    return (await Promise.allSettled(checks)).flatMap((check) => (check.status === 'fulfilled' ? check.value : []))
  }

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const decision = await next()
    const changes = step === 1 && decision.kind === 'enter' ? await findChanges(agent) : []
    if (decision.kind !== 'enter' || changes.length === 0) return decision

    agent.session.append('file/changed', { paths: changes.map(({ path }) => path) })
    const lines = changes.slice(0, MAX_LISTED).map(({ line }) => line)
    if (changes.length > MAX_LISTED) lines.push(`- and ${changes.length - MAX_LISTED} more`)
    const note = createPluginMessage(
      name,
      `These files have changed since you last read or wrote them:\n${lines.join('\n')}`,
    )
    return { ...decision, messages: [note, ...decision.messages] }
  })
}
