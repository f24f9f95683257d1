import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { describeProblem, UsageError } from '#sdk'
import { YamlFile } from '#sdk/node'

/** The policy, and the pipeline that consults it, are the owner's last word. No patch may touch them. */
export const PINNED_ROWS = ['policy', 'tools']

const RowChange = z.strictObject({
  id: z.string().min(1),
  name: z.string().min(1).optional(),
  config: z.record(z.string(), z.unknown()).optional(),
  disabled: z.boolean().optional(),
})
const Insertion = z.strictObject({ insert: z.array(RowChange) })
const Profile = z.strictObject({ bundles: z.array(z.string()) })
const Layer = z.array(z.record(z.string(), z.unknown())).default([])

export interface Row extends z.infer<typeof RowChange> {
  name: string
  /** `file:line` of the item that last set it. */
  origin: string
}

export interface ProfileSources {
  resources: string
  home: string
  profile: 'app' | 'headless'
  patches?: string[]
}

/** Stacks the profile's bundles, the user's patch and the given patch files. */
export function loadRows({ resources, home, profile, patches = [] }: ProfileSources): Row[] {
  const missing = patches.find((path) => !existsSync(path))
  if (missing) throw new UsageError(`The patch file ${missing} does not exist.`)

  const { bundles } = checked(new YamlFile(join(resources, 'profiles', `${profile}.yaml`)), Profile)
  const rows = new Map<string, Row>()
  for (const bundle of bundles) applyLayer(rows, join(resources, 'profiles', 'bundles', `${bundle}.yaml`), [])
  for (const patch of [join(home, 'patch.yaml'), ...patches]) applyLayer(rows, patch, PINNED_ROWS)
  return [...rows.values()]
}

function applyLayer(rows: Map<string, Row>, path: string, pinned: string[]): void {
  const file = new YamlFile(path)
  for (const [index, item] of checked(file, Layer).entries()) {
    const inserts = 'insert' in item
    const changes = inserts ? checked(file, Insertion, [index]).insert : [checked(file, RowChange, [index])]
    for (const [offset, change] of changes.entries()) {
      const place = file.problemAt(inserts ? [index, 'insert', offset] : [index], '')
      const origin = `${place.file}:${place.line}`
      const existing = rows.get(change.id)
      const name = change.name ?? existing?.name
      if (pinned.includes(change.id)) throw new UsageError(`${origin}: the row "${change.id}" cannot be patched.`)
      if (inserts && existing) throw new UsageError(`${origin}: there is already a row "${change.id}".`)
      if (!name) throw new UsageError(`${origin}: there is no row "${change.id}". A new row needs a name.`)
      rows.set(change.id, { ...existing, ...change, name, origin })
    }
  }
}

function checked<Value>(file: YamlFile, schema: z.ZodType<Value>, path: PropertyKey[] = []): Value {
  const result = file.check(schema, ...path)
  if (!result.ok) throw new UsageError(result.problems.map(describeProblem).join('\n'))
  return result.value
}
