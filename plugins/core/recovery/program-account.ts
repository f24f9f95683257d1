import { type Session, textOf } from '#sdk'
import { type Call, clip, followCalls } from '#sdk/shared'

const MAX_ACTED = 50
const MAX_SUBJECT_CHARS = 200

/** The command or path that a call was acting on. */
export function subjectOf({ start }: Call): string | undefined {
  return start?.effects
    .filter(({ kind }) => kind !== 'read')
    .flatMap((effect) => (effect.kind === 'run' ? effect.command : 'path' in effect ? effect.path : []))[0]
}

/** A line for each of the latest calls of a program that may have changed something. */
export function accountOf(program: Call, session: Session): string[] {
  const calls = new Map<string, Call>()
  const after = session.findLast('tool/start', ({ data }) => data.callId === program.callId)?.seq
  for (const event of session.read({ after })) followCalls(calls, event)
  return [...calls.values()]
    .filter((call) => call.parentCallId === program.callId && hasActed(call))
    .slice(-MAX_ACTED)
    .map((call) => {
      const ending = call.result?.meta?.interrupted ? textOf(call.result.content) : call.state
      return `${call.name} ${clip(subjectOf(call) ?? '', MAX_SUBJECT_CHARS)}: ${ending}`
    })
}

/** Whether it has begun, and may have changed something. */
export function hasActed({ start }: Call): boolean {
  return start !== undefined && (start.program ?? start.effects.some(({ kind }) => kind !== 'read'))
}
