// What a hook's exit code and output mean.
import type { JsonObject } from '#sdk'
import { clip, parseJson } from '#sdk/shared'
import type { HookEvent } from './definitions.ts'

const MAX_TEXT_CHARS = 10_000

export interface Ending {
  code: number | null
  stdout: string
  stderr: string
}

/** There is no way to say "allowed". */
export interface Answer {
  /** Why the call, the message or the stop may not go ahead. */
  block?: string
  ask?: string
  /** Why the turn is to end. */
  halt?: string
  /** For the model. */
  context?: string
  /** For the user. */
  message?: string
  failure?: string
  arguments?: JsonObject
}

const textIn = (value: unknown): string | undefined =>
  typeof value === 'string' && value.trim() ? clip(value.trim(), MAX_TEXT_CHARS) : undefined

export function answerOf(event: HookEvent, { code, stdout, stderr }: Ending): Answer {
  const parsed = stdout.trimStart().startsWith('{') ? parseJson(stdout) : undefined
  const output = Object(parsed) as JsonObject
  const own = Object(output.hookSpecificOutput) as JsonObject
  const reason = textIn(own.permissionDecisionReason) ?? textIn(output.reason) ?? textIn(output.systemMessage)
  const noReason = 'The hook gave no reason.'
  if (code === 2) return { block: textIn(stderr) ?? reason ?? noReason }
  if (!parsed && code !== 0)
    return { failure: [`It ended with code ${code}.`, textIn(stderr)].filter(Boolean).join(' ') }
  if (!parsed) return { context: event === 'SessionStart' || event === 'UserPromptSubmit' ? textIn(stdout) : undefined }
  return {
    block: output.decision === 'block' || own.permissionDecision === 'deny' ? (reason ?? noReason) : undefined,
    ask: own.permissionDecision === 'ask' ? (reason ?? noReason) : undefined,
    halt: output.continue === false ? (textIn(output.stopReason) ?? noReason) : undefined,
    context: textIn(own.additionalContext ?? output.additionalContext),
    message: textIn(output.systemMessage),
    arguments: own.updatedInput ? (Object(own.updatedInput) as JsonObject) : undefined,
  }
}
