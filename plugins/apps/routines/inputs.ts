import { z } from 'zod'
import { MAX_NAME_CHARS, MAX_PROMPT_CHARS } from './routine.ts'

export const scheduleText = z.string().max(200)

export const draftInput = z.object({
  botId: z.string(),
  name: z.string().trim().min(1).max(MAX_NAME_CHARS),
  prompt: z.string().trim().min(1).max(MAX_PROMPT_CHARS),
  timeZone: scheduleText,
  schedule: z.discriminatedUnion('kind', [
    // `at` is the time on the wall in the zone, as `2030-01-31T09:00`, with or without seconds.
    z.object({ kind: z.literal('once'), at: scheduleText }),
    z.object({ kind: z.literal('interval'), minutes: z.number() }),
    z.object({ kind: z.literal('cron'), cron: scheduleText }),
  ]),
})
