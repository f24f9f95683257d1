import { visit } from 'yaml'
import { z } from 'zod'
import type { FileProblem, PolicyRule } from '#sdk'
import type { Checked, YamlFile } from '#sdk/node'

const RULE_KINDS = ['read', 'write', 'command', 'host', 'tool'] as const

const pattern = z
  .string('Expected a pattern, or a list of them. Put it in quotes.')
  .trim()
  .min(1, 'The pattern is empty.')
  .max(1000, 'The pattern is longer than the limit of 1,000 characters.')
  .refine((text) => !text.startsWith('!'), 'A pattern cannot be negated. List what is denied.')
  .refine((text) => !/^[‘’“”]|[‘’“”]$/.test(text), 'These quotes are typographic. Use straight ones.')
  .refine((text) => !/，\s*reason/.test(text), 'This comma is full-width. Use an ASCII one.')

const commandPattern = pattern.refine(
  (text) => !/[|;&<>]/.test(text),
  'A rule names one simple command, without pipes, lists or redirections.',
)

function oneOrMany(item: z.ZodType<string>): z.ZodType<string[] | undefined> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1)).optional()
}

const entry = z
  .strictObject({
    read: oneOrMany(pattern),
    write: oneOrMany(pattern),
    command: oneOrMany(commandPattern),
    host: oneOrMany(pattern),
    tool: oneOrMany(pattern),
    reason: z.string().nullish(),
  })
  .refine((rule) => RULE_KINDS.some((kind) => rule[kind]), `A rule needs one of: ${RULE_KINDS.join(', ')}.`)

const policy = z.strictObject({ deny: z.array(entry).nullish() }).optional()

export function rulesIn(file: YamlFile): Checked<PolicyRule[]> {
  const problems = [...misleadingCharacters(file), ...unquotedStars(file)]
  if (problems.length > 0) return { ok: false, problems }
  const checked = file.check(policy)
  if (!checked.ok) return checked
  const rules = (checked.value?.deny ?? []).flatMap((each) =>
    RULE_KINDS.flatMap((kind) =>
      (each[kind] ?? []).map((text) => ({ kind, pattern: text, reason: each.reason ?? undefined })),
    ),
  )
  return { ok: true, value: rules }
}

/** YAML takes a leading `*` for an alias, and its own complaint about that has no line and no remedy. */
function unquotedStars({ document, path, text }: YamlFile): FileProblem[] {
  const problems: FileProblem[] = []
  visit(document, {
    Alias(_, alias) {
      if (problems.length > 0 || !/[*./]/.test(alias.source)) return
      const line = text.slice(0, alias.range?.[0]).split('\n').length
      problems.push({
        severity: 'error',
        file: path,
        line,
        message: `A pattern that starts with * needs quotes: '*${alias.source}'`,
      })
    },
  })
  return problems
}

/** These look right in an editor, and can turn a rule into a comment or into part of another. */
function misleadingCharacters({ path, text }: YamlFile): FileProblem[] {
  const found = /\r(?!\n)|^[ -]*(?:\w+:)?[\u00a0\u3000]/m.exec(text)
  if (!found) return []
  const message =
    found[0] === '\r'
      ? 'This line ends in a bare carriage return. Save the file with LF or CRLF endings.'
      : 'This line has a no-break or full-width space. Use an ordinary one.'
  return [{ severity: 'error', file: path, line: text.slice(0, found.index).split('\n').length, message }]
}
