import { z } from 'zod'
import { CREDENTIAL_NAME } from '#sdk'
import { isName } from '#sdk/shared'
import { faultInBaseUrl } from './base-url.ts'
import { CATALOG } from './catalog.ts'
import { PROTOCOLS } from './entry.ts'
import { faultInHeader } from './headers.ts'

/** An object whose errors list the fields that it does have. */
function fields<Shape extends z.ZodRawShape>(what: string, shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ')
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys') return `Write ${what} as a map of: ${known}.`
      // The problem is reported at the first of them.
      if (/^(api_?-?key|key|token)$/i.test(issue.keys[0] ?? ''))
        return 'Keys do not go in the settings. Name one with "credential: MY_API_KEY", then run "bridle auth set MY_API_KEY".'
      return `This is not a field of ${what}. The fields are: ${known}.`
    },
  })
}

/** Some keys are valid variable names too. A long run of letters and digits gives them away. */
function isCredentialName(text: string): boolean {
  return CREDENTIAL_NAME.test(text) && !/^AIza|(?=[A-Za-z]*\d)[A-Za-z\d]{20}/.test(text.replace(/(U[\dA-F]{4})+/g, '_'))
}

const tokens = z.int('Give a whole number of tokens, such as 128000.').positive('Give a number of tokens above zero.')
const price = z.number('Give US dollars for a million tokens, such as 0.28.').nonnegative()

const texts = z.record(
  z.string(),
  z.string('Give the value as text, in quotes if it is a number.'),
  'Write a map of names and values.',
)

const model = fields('a model', {
  id: z.string("Give the model's id, in quotes if it is a number.").trim().min(1, "Give the model's id."),
  name: z.string().optional(),
  contextWindow: tokens.optional(),
  maxTokens: tokens.optional(),
  input: z
    .array(z.enum(['text', 'image'], 'An input is text or image.'), 'Write a list: [text] or [text, image].')
    .optional(),
  reasoning: z.boolean('Write true or false.').optional(),
  cost: fields('a cost', {
    input: price,
    output: price,
    cacheRead: price.optional(),
    cacheWrite: price.optional(),
  }).optional(),
})
export type ModelEntry = z.infer<typeof model>

/** With `api` it stands alone. Without, it adjusts the catalog's provider of the same id. */
export type ProviderEntry = z.infer<typeof entry>
const entry = fields('a provider', {
  name: z.string().optional(),
  api: z.enum(PROTOCOLS, `The protocol is one of: ${PROTOCOLS.join(', ')}.`).optional(),
  baseURL: z
    .string('Give the base URL as text, such as https://example.com/v1.')
    .trim()
    .superRefine((text, check) => {
      const fault = faultInBaseUrl(text)
      if (fault) check.addIssue(fault)
    })
    .optional(),
  credential: z
    .string('Give the name of a key, such as MY_API_KEY.')
    .refine(
      isCredentialName,
      'This takes the name of a key, such as MY_API_KEY, never the key itself. Store the key with "bridle auth set MY_API_KEY".',
    )
    .optional(),
  headers: texts.optional(),
  options: texts.optional(),
  models: z
    .array(
      z.preprocess((item) => (typeof item === 'string' ? { id: item } : item), model),
      'Write a list of models, each on a line such as "- { id: my-model }".',
    )
    .optional(),
})

function* faultsIn(id: string, provider: ProviderEntry): Generator<[path: (string | number)[], message: string]> {
  const { api, baseURL, headers = {}, options = {}, models = [] } = provider
  if (!api && !CATALOG.has(id))
    yield [['api'], `"${id}" is not a built-in provider, so it needs a protocol: ${PROTOCOLS.join(', ')}.`]
  if (api && !baseURL) yield [['baseURL'], 'A provider with its own protocol needs a base URL.']

  for (const [name, value] of Object.entries(headers)) {
    const fault = faultInHeader(name, value)
    if (fault) yield [['headers', name], fault]
  }

  const known: string[] = (!api && CATALOG.get(id)?.options) || []
  for (const name of Object.keys(options).filter((each) => !known.includes(each)))
    yield [
      ['options', name],
      known.length > 0 ? `The options are: ${known.join(', ')}.` : 'This provider has no options.',
    ]

  const seen = new Set<string>()
  for (const [index, { id: modelId }] of models.entries()) {
    if (seen.has(modelId)) yield [['models', index, 'id'], `The model "${modelId}" is listed twice.`]
    seen.add(modelId)
  }
}

export type Providers = Record<string, ProviderEntry>

export const providersSchema: z.ZodType<Providers> = z.preprocess(
  (value) => value ?? {},
  z
    .record(
      z
        .string()
        .refine(
          (id) => isName(id, '._-', 40),
          'A provider id is up to 40 letters, digits, dots, dashes and underscores.',
        ),
      z.preprocess((value) => value ?? {}, entry),
      'Write each provider under its id, not as a list.',
    )
    .superRefine((providers, check) => {
      for (const [id, provider] of Object.entries(providers))
        for (const [path, message] of faultsIn(id, provider))
          check.addIssue({ code: 'custom', path: [id, ...path], message })
    }),
)
