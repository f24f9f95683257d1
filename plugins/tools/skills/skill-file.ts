import { parse } from 'yaml'
import { z } from 'zod'
import { messageOf } from '#sdk'
import { oneLine } from '#sdk/shared'

/** Claude Code acts on these. */
const IGNORED_FIELDS = ['allowed-tools', 'disallowed-tools', 'model', 'effort', 'context', 'agent', 'hooks', 'paths']

const flag = z.union([z.boolean(), z.stringbool()]).optional().catch(undefined)
const words = z.string().trim().optional().catch(undefined)
const Head = z.object({
  name: z.coerce.string().trim().optional(),
  description: words,
  when_to_use: words,
  'argument-hint': words,
  arguments: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .catch(undefined),
  'disable-model-invocation': flag,
  'user-invocable': flag,
  metadata: z.object({ 'needs-tool': z.string().optional() }).optional().catch(undefined),
})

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

/** People write a description as a sentence, with the colons, quotes and `#` that YAML would take for its own. */
function asSentences(head: string): string {
  return head.replaceAll(
    /^(name|description|when_to_use|argument-hint)[ \t]*[:：][ \t]*(?![>|][+-]?\d?[ \t]*$)(\S.*(?:\n[ \t]+\S.*)*)/gm,
    (_, key: string, text: string) => {
      const line = text.replaceAll(/\s*\n\s*/g, ' ').trim()
      return `${key}: ${/^("([^"\\]|\\.)*"|'([^']|'')*')$/.test(line) ? line : JSON.stringify(line)}`
    },
  )
}

function split(text: string): { head?: string; body: string } {
  const plain = text.replaceAll(/\r\n?/g, '\n')
  const [whole, head = '', body = ''] = /^\s*---[ \t]*\n(?:([^]*?)\n)??---[ \t]*(?:\n([^]*))?$/.exec(plain) ?? []
  return whole ? { head, body } : { body: plain }
}

function fileOf(head: string, body: string): SkillFile {
  let fields: object
  try {
    // A list of tools is full of colons and stars, and is not used.
    const sound = asSentences(head).replaceAll(/^((?:dis)?allowed-tools:).*(?:\n[ \t\]].*)*/gm, '$1')
    fields = Object(parse(sound, { logLevel: 'error' }))
  } catch (error) {
    throw new Error(`The part between the "---" lines is not YAML: ${messageOf(error).replace(/ at line[^]*/, '.')}`)
  }
  const data = Head.parse({ ...fields })
  return {
    name: data.name,
    description: [data.description, data.when_to_use].filter(Boolean).join(' '),
    content: body.trim(),
    argumentHint: data['argument-hint'] && oneLine(data['argument-hint']),
    argumentNames: [data.arguments ?? []].flat().flatMap((names) => names.match(/\w+/g) ?? []),
    manual: data['disable-model-invocation'],
    modelOnly: data['user-invocable'] === false,
    needsTool: data.metadata?.['needs-tool'],
    ignored: IGNORED_FIELDS.filter((field) => field in fields),
  }
}

/** Throws what is wrong with it. */
export function parseSkillFile(text: string): SkillFile {
  const { head, body } = split(text)
  if (head === undefined) throw new Error('It has to start with a name and a description between two lines of "---".')
  const skill = fileOf(head, body)
  if (!skill.description) throw new Error('It needs a description, which tells the model when to use it.')
  return skill
}

/** A command needs no head, and is named by its file. */
export function parseCommandFile(text: string): SkillFile {
  const { head = '', body } = split(text)
  const command = fileOf(head, body)
  if (!command.content) throw new Error('It is empty.')
  const firstLine = oneLine(command.content.split('\n', 1)[0]!.replace(/^#+/, ''))
  return { ...command, name: undefined, description: command.description || firstLine }
}
