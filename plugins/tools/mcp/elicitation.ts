// A server's form, put to the user as questions.
import { type Context, type Json, type JsonObject, messageOf, type ToolExecution } from '#sdk'
import { clip, type Question } from '#sdk/shared'
import { defineMessages, languageOf, translatorFor } from '#sdk/shared/labels'

const MAX_FIELDS = 20
const MAX_OPTIONS = 50
const MAX_TEXT_CHARS = 1000
const MAX_ATTEMPTS = 3
const t = defineMessages({ yes: 'Yes', no: 'No' })
const FORMATS: Record<string, [test: (text: string) => boolean, advice: string]> = {
  email: [(text) => /^[^\s@]+@[^\s@]+$/.test(text), 'Give an email address.'],
  uri: [(text) => URL.canParse(text), 'Give a full web address.'],
  date: [
    (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)),
    'Give a date such as 2026-12-31.',
  ],
  'date-time': [
    (text) => /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(text),
    'Give a time such as 2026-12-31T09:00:00Z.',
  ],
}

export interface Form {
  message: string
  requestedSchema: { properties: Record<string, object>; required?: string[] }
}

export type FormAnswer =
  | { action: 'accept'; content: Record<string, string | number | boolean | string[]> }
  | { action: 'decline' | 'cancel' }

interface Field {
  key: string
  schema: JsonObject
  isRequired: boolean
  /** By their labels. */
  choices: Map<string, Json>
}

function choicesOf(schema: JsonObject, translate: (text: string) => string): Map<string, Json> {
  if (schema.type === 'boolean')
    return new Map([
      [translate(t('yes')), true],
      [translate(t('no')), false],
    ])
  const { enum: values, enumNames, oneOf, anyOf } = Object(schema.items ?? schema) as Record<string, Json[] | undefined>
  const titled = (oneOf ?? anyOf ?? []).map((each) => [Object(each).title, Object(each).const])
  const plain = (values ?? []).map((value, index) => [enumNames?.[index], value])
  return new Map([...titled, ...plain].slice(0, MAX_OPTIONS).map(([label, value]) => [String(label ?? value), value]))
}

function questionOf({ key, schema, isRequired, choices }: Field, lead: string): Question {
  const { title = key, description, default: usual } = schema as Record<string, string | undefined>
  const shown = [usual ?? []].flat().map((value) => [...choices].find(([, each]) => each === value)?.[0] ?? value)
  const words = [`${title}${isRequired ? ' *' : ''}`, description, shown.length > 0 && `[${shown.join(', ')}]`]
  return {
    question: lead + clip(words.filter(Boolean).join(' · '), MAX_TEXT_CHARS),
    options: choices.size > 0 ? [...choices.keys()].map((label) => ({ label })) : undefined,
    optionsOnly: choices.size > 0 || undefined,
    multi_select: schema.type === 'array' || undefined,
  }
}

/** Throws what is wrong with the answer. */
function valueOf({ schema, isRequired, choices }: Field, given: string[]): Json | undefined {
  const {
    type,
    format,
    minimum = -Infinity,
    maximum = Infinity,
    minLength = 0,
    maxLength = Infinity,
    minItems = 0,
    maxItems = Infinity,
  } = schema as { type?: string; format?: string } & Record<`${'min' | 'max'}${'imum' | 'Length' | 'Items'}`, number>
  const within = (size: number, least: number, most: number): void => {
    if (size < least || size > most) throw new Error(size < least ? `Give at least ${least}.` : `Give at most ${most}.`)
  }
  const text = given.at(-1)
  if (text === undefined) {
    if (isRequired && schema.default === undefined) throw new Error('This one needs an answer.')
    return schema.default
  }
  if (choices.size > 0) {
    if (given.some((label) => !choices.has(label))) throw new Error('Choose from the list.')
    if (type !== 'array') return choices.get(text)
    within(given.length, minItems, maxItems)
    return given.map((label) => choices.get(label)!)
  }
  if (type === 'number' || type === 'integer') {
    const number = Number(text.normalize('NFKC'))
    if (!Number.isFinite(number) || (type === 'integer' && !Number.isInteger(number)))
      throw new Error(type === 'integer' ? 'Give a whole number.' : 'Give a number.')
    within(number, minimum, maximum)
    return number
  }
  const [fits, advice] = FORMATS[format ?? ''] ?? []
  if (fits && !fits(text)) throw new Error(advice)
  if (text.length < minLength || text.length > maxLength)
    throw new Error(`Give ${minLength} to ${maxLength} characters.`)
  return text
}

/** Only what was answered wrongly is asked again. Skipping all of it declines. */
export async function fillIn(
  ctx: Context,
  server: string,
  { message, requestedSchema }: Form,
  { agent, signal }: Pick<ToolExecution, 'agent' | 'signal'>,
): Promise<FormAnswer> {
  const questions = ctx.get('questions')
  const { properties, required = [] } = requestedSchema
  const given = Object.entries(properties as Record<string, JsonObject>)
  if (!questions || given.length > MAX_FIELDS) return { action: 'decline' }
  const { translate } = await translatorFor(languageOf(ctx.settings.appearance().language, await ctx.desktop.locale()))
  // A form without fields asks for consent.
  const all = given.length > 0 ? given : [['', { type: 'boolean' }] as [string, JsonObject]]
  let open = all.map(([key, schema], index) => ({
    field: { key, schema, isRequired: required.includes(key), choices: choicesOf(schema, translate) },
    lead: index === 0 ? `${clip(message, MAX_TEXT_CHARS)}\n\n` : '',
  }))
  const content = new Map<string, Json>()
  for (let attempt = 0; open.length > 0; attempt++) {
    if (attempt === MAX_ATTEMPTS) return { action: 'cancel' }
    const answers = await questions.ask(
      agent,
      open.map(({ field, lead }) => questionOf(field, lead)),
      { signal, askerName: `MCP · ${server}` },
    )
    if (!answers) return { action: 'cancel' }
    if (answers.every(({ length }) => length === 0)) return { action: 'decline' }
    open = open.flatMap(({ field }, index) => {
      try {
        const value = valueOf(field, answers[index] ?? [])
        if (value !== undefined) content.set(field.key, value)
        return []
      } catch (error) {
        return { field, lead: `${translate(messageOf(error))}\n\n` }
      }
    })
  }
  if (given.length === 0) return content.get('') ? { action: 'accept', content: {} } : { action: 'decline' }
  return { action: 'accept', content: Object.fromEntries(content) as never }
}
