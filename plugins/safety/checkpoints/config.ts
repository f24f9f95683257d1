import { z } from 'zod'

export const Config = z
  .object({
    maxFileMiB: z.number().positive().max(256).default(16).meta({ title: 'Largest file that is covered, in MiB' }),
    maxFiles: z
      .int()
      .positive()
      .default(50_000)
      .meta({ title: 'Most files in a workspace whose commands are covered' }),
    maxWorkspaceMiB: z
      .number()
      .positive()
      .default(1024)
      .meta({ title: 'Largest workspace whose commands are covered, in MiB' }),
    maxHistoryMiB: z.number().positive().default(8192).meta({ title: 'Largest Git history that is covered, in MiB' }),
    maxAgeDays: z.number().positive().default(30).meta({ title: 'Days to keep a checkpoint' }),
    maxTurns: z.int().positive().default(200).meta({ title: 'Turns to keep for each workspace' }),
  })
  .meta({ title: 'Undo' })

export type Config = z.infer<typeof Config>
