import { z } from 'zod'

export const Config = z
  .strictObject({
    maxSeconds: z
      .number()
      .positive()
      .max(3600)
      .default(30)
      .meta({ title: 'Seconds for a program, apart from its calls' }),
    maxCalls: z.int().positive().max(10_000).default(500).meta({ title: 'Tool calls in a program' }),
    memoryMb: z.int().min(32).max(1024).default(128).meta({ title: 'Memory for a program (MB)' }),
  })
  .meta({ title: 'Code mode' })

export type Config = z.infer<typeof Config>
