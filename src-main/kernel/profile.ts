import { existsSync } from 'node:fs'
import { join } from 'node:path'
import profiles from 'bridle:profiles'
import { z } from 'zod'
import { UsageError } from '#sdk'
import { unwrap, YamlFile } from '#sdk/node'

/** The policy, and the pipeline that consults it, are the owner's last word. No patch may touch them. */
export const PINNED_ROWS = ['policy', 'tools']

const RowChange = z.strictObject({
  id: z.string().min(1),
  name: z.string().min(1).optional(),
  config: z.record(z.string(), z.unknown()).optional(),
  disabled: z.boolean().optional(),
})
const Insertion = z.strictObject({ insert: z.array(RowChange) })
const Layer = z.array(z.record(z.string(), z.unknown())).default([])

export interface Row extends z.infer<typeof RowChange> {
  name: string
  /** Where it was last set: a bundle, or a patch's `file:line`. */
  origin: string
}

export interface ProfileSources {
  home: string
  profile: 'app' | 'headless'
  patches?: string[]
}

/** Stacks the profile's bundles, the user's patch and the given patch files. */
export function loadRows({ home, profile, patches = [] }: ProfileSources): Row[] {
  const missing = patches.find((path) => !existsSync(path))
  if (missing) throw new UsageError(`The patch file ${missing} does not exist.`)

  const rows = new Map(profiles[profile].map((row) => [row.id, row]))
  for (const patch of [join(home, 'patch.yaml'), ...patches]) applyPatch(rows, patch)
  return [...rows.values()]
}

function applyPatch(rows: Map<string, Row>, path: string): void {
  const file = new YamlFile(path)
  for (const [index, item] of unwrap(file.check(Layer)).entries()) {
    const inserts = 'insert' in item
    const changes = inserts ? unwrap(file.check(Insertion, index)).insert : [unwrap(file.check(RowChange, index))]
    for (const [offset, change] of changes.entries()) {
      const place = file.problemAt(inserts ? [index, 'insert', offset] : [index], '')
      const origin = `${place.file}:${place.line}`
      const existing = rows.get(change.id)
      const name = change.name ?? existing?.name
      if (PINNED_ROWS.includes(change.id)) throw new UsageError(`${origin}: the row "${change.id}" cannot be patched.`)
      if (inserts && existing) throw new UsageError(`${origin}: there is already a row "${change.id}".`)
      // One patch serves both profiles.
      if (!name && !inserts && profiles.app.some(({ id }) => id === change.id)) continue
      if (!name) throw new UsageError(`${origin}: there is no row "${change.id}". A new row needs a name.`)
      rows.set(change.id, { ...existing, ...change, name, origin })
    }
  }
}
