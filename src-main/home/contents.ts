// What a backup holds of a home. Keys, devices, caches, logs and earlier backups are in none of these.
import { z } from 'zod'

export const MAIN_DATABASE = 'bridle.db'
export const CHECKPOINTS = 'checkpoints.db'
export const DATABASES = [MAIN_DATABASE, CHECKPOINTS]
export const SETTINGS_FILES = ['settings.yaml', 'patch.yaml']
/** People keep these elsewhere and link to them, so a link is followed at the top and one level down. */
export const USERS_OWN = [...SETTINGS_FILES, 'policy.yaml', 'AGENTS.md', 'presets', 'skills']
/** Foreign code writes here, and could plant a link to what it may not read. Links are left out. */
export const PLUGINS_OWN = ['plugins', 'plugin-homes', 'drafts']
export const CONTENTS = [...DATABASES, ...USERS_OWN, ...PLUGINS_OWN]

/** The first entry of a backup, which is a gzipped tar. */
export const MANIFEST = 'bridle-backup.json'
export const BACKUP_FORMAT = 1

export const Manifest = z.object({
  format: z.int(),
  /** The release that made it. */
  version: z.string(),
  createdAt: z.number(),
  /** The SHA-256 of each file, by its path with forward slashes. */
  files: z.record(z.string(), z.string()),
  /** What was left out, and why. */
  notes: z.array(z.string()).default([]),
})
export type Manifest = z.infer<typeof Manifest>
