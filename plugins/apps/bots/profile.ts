import { z } from 'zod'
import { AVATAR_COLORS, AVATAR_ICONS, type BotProfile, type GrantRule, MEASURES, type Workspace } from '#sdk'
import { SessionChoiceSchemas } from '#sdk/shared/choices'

const MAX_NAME_CHARS = 40
const MAX_ROLE_CHARS = 8000
const MAX_GRANTS = 100

export function profileSchema(): z.ZodType<BotProfile> {
  const filled = z.string().trim().min(1).max(4096)

  /** As people paste it: a bare name, or a whole address. */
  const Host = filled.transform((typed, check) => {
    const text = typed.normalize('NFKC')
    const address = text.includes('://') ? text : `https://${text}`
    if (URL.canParse(address) && !text.includes('*')) return new URL(address).hostname
    check.addIssue(`“${typed}” is not a host. Write one name, such as export.arxiv.org.`)
    return z.NEVER
  })

  const Grant = z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['read', 'write']), path: filled }),
    z.object({
      kind: z.literal('run'),
      words: z.array(filled).min(1).max(100),
      exact: z.boolean(),
      sandboxed: z.literal(true).optional(),
    }),
    z.object({ kind: z.literal('net'), host: Host }),
    z.object({ kind: z.enum(['tool', 'variable']), name: filled }),
  ])

  return z.object({
    name: z
      .string()
      .transform((name) => name.normalize().replaceAll(/\s+/g, ' ').trim())
      .pipe(
        z
          .string()
          .min(1, 'Give the bot a name.')
          .max(MAX_NAME_CHARS, `A name has at most ${MAX_NAME_CHARS} characters.`)
          .regex(/^[^@＠\p{Cc}\p{Bidi_Control}]*$/u, 'A name cannot hold @ or control characters.'),
      ),
    avatar: z.object({ icon: z.enum(AVATAR_ICONS), color: z.enum(AVATAR_COLORS) }),
    role: z.string().trim().max(MAX_ROLE_CHARS, `A role has at most ${MAX_ROLE_CHARS} characters.`),
    model: SessionChoiceSchemas.model.optional(),
    preset: SessionChoiceSchemas.preset.optional(),
    cwd: filled,
    mode: SessionChoiceSchemas.mode,
    grants: z.array(Grant).max(MAX_GRANTS),
    budget: z.partialRecord(z.enum(MEASURES), z.number().positive()),
  })
}

/** Two names that a reader would take for the same have the same key. */
export function nameKey(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase()
}

/** Calls are judged by their real paths, so a grant has to name one. */
export function withRealPaths(grants: GrantRule[], { fs, root }: Workspace): Promise<GrantRule[]> {
  return Promise.all(
    grants.map(async (rule) =>
      'path' in rule ? { ...rule, path: (await fs.resolve(rule.path, { cwd: root })).targetKey } : rule,
    ),
  )
}
