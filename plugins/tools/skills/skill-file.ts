import { type FrontMatter, frontMatterOf, oneLine } from '#sdk/shared'

/** Claude Code acts on these. */
const IGNORED_FIELDS = ['allowed-tools', 'disallowed-tools', 'model', 'effort', 'context', 'agent', 'hooks', 'paths']

export interface SkillFile {
  name?: string
  description: string
  content: string
  argumentHint?: string
  argumentNames?: string[]
  /** Only the user starts it. */
  manual?: boolean
  modelOnly?: boolean
  needsTool?: string
  /** The fields of its head that have no effect. */
  ignored?: string[]
}

function fileOf({ body, names = [], text, list, flag }: FrontMatter): SkillFile {
  return {
    name: text('name').replace(/\s#.*/, '') || undefined,
    description: [text('description'), text('when_to_use')].filter(Boolean).join(' '),
    content: body,
    argumentHint: text('argument-hint') || undefined,
    argumentNames: list('arguments').flatMap((each) => each.match(/\w+/g) ?? []),
    manual: flag('disable-model-invocation'),
    modelOnly: flag('user-invocable') === false,
    needsTool: /\bneeds-tool["']?: ["']?([\w-]+)/.exec(text('metadata'))?.[1],
    ignored: IGNORED_FIELDS.filter((field) => names.includes(field)),
  }
}

/** Throws what is wrong with it. */
export function parseSkillFile(text: string): SkillFile {
  const head = frontMatterOf(text)
  if (!head.names) throw new Error('It has to start with a name and a description between two lines of "---".')
  const skill = fileOf(head)
  if (!skill.description) throw new Error('It needs a description, which tells the model when to use it.')
  return skill
}

/** A command needs no head, and is named by its file. */
export function parseCommandFile(text: string): SkillFile {
  const command = fileOf(frontMatterOf(text))
  if (!command.content) throw new Error('It is empty.')
  const firstLine = oneLine(command.content.split('\n', 1)[0]!.replace(/^#+/, ''))
  return { ...command, name: undefined, description: command.description || firstLine }
}
