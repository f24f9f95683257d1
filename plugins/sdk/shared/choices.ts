// Apart from the barrel, so that the window does not load Zod.
import { z } from 'zod'
import { PERMISSION_MODES } from '../approvals.ts'
import { parseModelName, REASONING_EFFORTS } from '../llm.ts'

/** What settings, flags and the window may choose for a session. */
export const SessionChoiceSchemas = {
  model: z.string().trim().refine(parseModelName, 'Write it as provider/model, such as deepseek/deepseek-flash.'),
  reasoningEffort: z.enum(REASONING_EFFORTS),
  mode: z.enum(PERMISSION_MODES),
  preset: z.string().min(1),
  plan: z.boolean(),
  readOnly: z.array(z.string().min(1)).max(300),
}
