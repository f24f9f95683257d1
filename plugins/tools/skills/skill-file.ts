import { parse } from 'yaml'
import { z } from 'zod'
import { messageOf } from '#sdk'

const Head = z.object({
  name: z.coerce.string().trim().optional(),
  description: z
    .string('It needs a description, which tells the model when to use it.')
    .trim()
    .min(1, 'Its description is empty.'),
  'disable-model-invocation': z.boolean().optional().catch(undefined),
  metadata: z.object({ 'needs-tool': z.string().optional() }).optional().catch(undefined),
})

export interface SkillFile {
  name?: string
  description: string
  content: string
  /** Only the user starts it. */
  manual?: boolean
  needsTool?: string
}

/** People write a description as a sentence, with the colons, quotes and `#` that YAML would take for its own. */
function asSentences(head: string): string {
  return head.replaceAll(
    /^(name|description|argument-hint)[ \t]*[:：][ \t]*(?![>|][+-]?\d?[ \t]*$)(\S.*(?:\n[ \t]+\S.*)*)/gm,
    (_, key: string, text: string) => {
      const line = text.replaceAll(/\s*\n\s*/g, ' ').trim()
      return `${key}: ${/^("([^"\\]|\\.)*"|'([^']|'')*')$/.test(line) ? line : JSON.stringify(line)}`
    },
  )
}

/** Throws what is wrong with it. */
export function parseSkillFile(text: string): SkillFile {
  const [, head, body = ''] =
    /^\s*---[ \t]*\n([^]*?)\n---[ \t]*(?:\n([^]*))?$/.exec(text.replaceAll(/\r\n?/g, '\n')) ?? []
  if (head === undefined) throw new Error('It has to start with a name and a description between two lines of "---".')
  let fields: unknown
  try {
    fields = parse(asSentences(head), { logLevel: 'error' })
  } catch (error) {
    throw new Error(`The part between the "---" lines is not YAML: ${messageOf(error).replace(/ at line[^]*/, '.')}`)
  }
  const { data, error } = Head.safeParse(Object(fields))
  if (!data) throw new Error(error.issues[0]!.message)
  const { name, description, metadata } = data
  return {
    name,
    description,
    content: body.trim(),
    manual: data['disable-model-invocation'],
    needsTool: metadata?.['needs-tool'],
  }
}
