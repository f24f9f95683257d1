import { type Agent, type Context, type FileSystem, type FsTarget, messageOf, type Policy } from '#sdk'

export const name = 'project-instructions'
export const inject = ['systemPrompt', 'sessionProjections', 'policy']

const FILES = ['AGENTS.md', 'CLAUDE.md']
const MAX_CHARS = 32_000

/** Gives the model the workspace's AGENTS.md or, without one, its CLAUDE.md, as it stands when each turn starts. */
export function apply(ctx: Context): void {
  const { systemPrompt, sessionProjections, policy } = ctx
  const read = new WeakMap<Agent, { turn: number; text: Promise<string | undefined> }>()

  systemPrompt.context({
    name: 'project-instructions',
    order: 0,
    text({ agent }) {
      const { turn } = sessionProjections.stateOf(agent.session, 'progress')
      if (read.get(agent)?.turn !== turn) read.set(agent, { turn, text: readInstructions(agent, policy) })
      return read.get(agent)?.text
    },
  })
}

async function readInstructions({ workspace }: Agent, policy: Policy): Promise<string | undefined> {
  const { fs, root } = workspace
  for (const file of FILES) {
    try {
      const target = await fs.resolve(file, { cwd: root })
      if ((await fs.stat(target))?.type !== 'file') continue
      // A cloned repository could link the name to a secret, and have it sent out with no one asked.
      if (!target.inside) return `${file} links to a file outside the workspace, so it was not read.`
      if (policy.readDenials(workspace)(target.targetKey)) continue
      const text = await readStart(fs, target)
      if (text) return `The project's instructions, from ${file}:\n\n${text}`
    } catch (error) {
      return `${file} could not be read: ${messageOf(error)} Tell the user.`
    }
  }
  return undefined
}

async function readStart(fs: FileSystem, target: FsTarget): Promise<string> {
  let text = ''
  for await (const piece of fs.streamText(target)) {
    text += piece
    if (text.length > MAX_CHARS)
      return `${text.slice(0, MAX_CHARS).toWellFormed()}\n[Cut here. Read the file for the rest.]`
  }
  return text.replaceAll('\r\n', '\n').trim()
}
