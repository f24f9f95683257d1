// One entry of `mcpServers`, in the shapes that other clients write.
import { z } from 'zod'
import { isObject, UsageError } from '#sdk'

const Word = z.union([z.string(), z.number(), z.boolean()], 'Expected text.').transform(String)
const Words = z.record(
  z.string(),
  Word.nullable().transform((word) => word ?? ''),
)
const List = z.array(z.string().trim().min(1)).max(100).default([])
const HOST = /^(\*|(\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/i

export const AccessSchema = z.strictObject({
  read: List,
  write: List,
  hosts: z.array(z.string().regex(HOST, 'Give a host such as api.example.com or *.example.com.')).max(100).default([]),
})

const Entry = z
  .object(
    {
      command: z.string().trim().min(1).optional(),
      args: z.array(Word).optional(),
      env: Words.optional(),
      cwd: z.string().optional(),
      sandbox: AccessSchema.optional(),
      url: z
        .string()
        .trim()
        .regex(/^(https?:\/\/|\$\{)/i, 'Give an address that starts with http:// or https://.')
        .optional(),
      type: z.literal('sse').optional().catch(undefined),
      headers: Words.optional(),
      oauth: z
        .object({ clientId: z.string(), clientSecret: z.string(), callbackPort: z.int().min(1).max(65_535) })
        .partial()
        .optional()
        .catch(undefined),
      disabled: z.boolean().optional(),
    },
    'Expected a command or a url under the name.',
  )
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), 'Give either a command or a url.')

export type Entry = z.infer<typeof Entry>

function inUsualWords(written: Record<string, unknown>): Record<string, unknown> {
  const given = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null))
  // An empty `sandbox:` still asks for one.
  if (written.sandbox === null || written.sandbox === true) given.sandbox = {}
  const { command, environment, serverUrl, httpUrl, baseUrl, transport, enabled } = given
  const usual = { env: environment, url: serverUrl ?? httpUrl ?? baseUrl, type: transport, ...given }
  const words = Array.isArray(command) && { command: command[0], args: command.slice(1) }
  return { ...usual, ...words, ...(enabled === false && { disabled: true }) }
}

export function parseEntry(written: unknown): Entry {
  const parsed = Entry.safeParse(isObject(written) ? inUsualWords(written) : written)
  if (parsed.success) return JSON.parse(JSON.stringify(parsed.data)) as Entry
  const { path, message } = parsed.error.issues[0]!
  throw new UsageError(path.length > 0 ? `${path.join('.')}: ${message}` : message)
}

export function targetOf({ command = '', args = [], url }: Entry): string {
  return url ?? [command, ...args].map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(' ')
}
