import { z } from 'zod'

export const Config = z.object({
  maxFileMiB: z.number().positive().max(256).default(16),
  /** Past either of these, commands are not covered. */
  maxFiles: z.int().positive().default(50_000),
  maxWorkspaceMiB: z.number().positive().default(1024),
  maxAgeDays: z.number().positive().default(30),
  /** For each workspace. */
  maxTurns: z.int().positive().default(200),
})

export type Config = z.infer<typeof Config>
