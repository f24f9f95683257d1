// A skill or a command as the model gets it. Nothing in its text is run or read here.
import type { Agent } from '#sdk'
import type { Usable } from './folders.ts'

const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d)(?![\w]|[.,]\d)|([A-Za-z_]\w*)|\{(\w+)\})|\{baseDir\}/g
const SHELL_LINE = /(?:^|\s)!`[^`\n]+`|^```!/m
const mentionsFile = (text: string): boolean => /(?:^|\s)@(?:[\p{L}\w~.-]*[./\\][\p{L}\w]|\$)/u.test(text)

/** The user's own skills stay on this machine, wherever the workspace is. */
export function isInReach({ origin }: Usable, { workspace }: Agent): boolean {
  return origin === 'workspace' || !workspace.origin
}

/** Quotes keep words together. A backslash stays, as in a path of Windows. */
function wordsOf(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"|'([^']*)'(?!\S)|“([^”]*)”|(\S+)/g)].map(([, ...forms]) => forms.join(''))
}

/** In one pass, so that nothing in the arguments is itself replaced. */
function substitute(skill: Usable, input: string, variables: Map<string, string | undefined>): string {
  const { content, argumentNames = [] } = skill
  const words = wordsOf(input)
  // `$0` is now the first. Many files were written when that was `$1`, and never name `$0`.
  const first = /(?<!\\)\$(0(?!\w|[.,]\d)|ARGUMENTS\[)/.test(content) || argumentNames.length > 0 ? 0 : 1
  let isPlaced = false

  function argumentFor(index?: string, digit?: string, name = ''): string | undefined {
    if (index) return words[Number(index)]
    if (digit) return words[Number(digit) - first]
    if (name === 'ARGUMENTS') return input
    return argumentNames.includes(name) ? (words[argumentNames.indexOf(name)] ?? '') : undefined
  }

  const text = content.replaceAll(PLACEHOLDER, (whole, ...groups: (string | undefined)[]) => {
    const [escape = '', index, digit, name, braced] = groups
    if (whole === '{baseDir}') return variables.get('CLAUDE_SKILL_DIR') ?? whole
    const variable = variables.get(braced ?? name ?? '')
    if (variable !== undefined) return escape + variable
    const value = argumentFor(index, digit, name ?? braced)
    if (escape && (index ?? digit ?? value) !== undefined) return whole.slice(1)
    isPlaced ||= value !== undefined
    return value ?? whole
  })
  return isPlaced || !input ? text : `${text}\n\nARGUMENTS: ${input}`
}

export function render(skill: Usable, agent: Agent, input: string): string {
  const { kind, name, content, file, origin, from } = skill
  const folder = file && from?.place.paths.dirname(file)
  const collection = from?.place.collection
  // A shell takes a backslash for an escape, and Windows takes either slash.
  const spelled = (path?: string): string | undefined =>
    from?.place.paths.sep === '\\' ? path?.replaceAll('\\', '/') : path
  const variables = new Map([
    ['CLAUDE_SKILL_DIR', spelled(folder)],
    ['CLAUDE_PLUGIN_ROOT', spelled(collection?.root ?? pluginRootOf(folder))],
    ['CLAUDE_PLUGIN_DATA', spelled(collection?.data)],
    ['CLAUDE_PROJECT_DIR', spelled(from?.place.project?.folder ?? agent.workspace.root)],
    ['CLAUDE_SESSION_ID', agent.id],
  ])
  const isForeign = from !== undefined && origin !== 'built-in'
  const where = isInReach(skill, agent) ? `in ${folder}` : 'on another machine, out of your reach'
  const notes = [
    kind === 'skill' && `The files that it names are ${where}.`,
    SHELL_LINE.test(content) &&
      'Each !`command` or ```! block in it stands for that command’s output, and has not been run. Run them with your tools first.',
    mentionsFile(content) &&
      'Each @path in it stands for that file, which has not been read. Read those that you need.',
  ]
  const text = origin === 'built-in' ? content : substitute(skill, input, variables)
  return [`<${kind} name="${name}">\n${text}\n</${kind}>`, ...(isForeign ? notes.filter(Boolean) : [])].join('\n')
}

/** In a plugin that was cloned among the skills, they lie in its `skills`. One that was copied alone has only itself. */
function pluginRootOf(folder: string | undefined): string | undefined {
  return (folder && /^(.*[\\/]skills[\\/].+)[\\/]skills[\\/][^\\/]+$/.exec(folder)?.[1]) || folder
}
