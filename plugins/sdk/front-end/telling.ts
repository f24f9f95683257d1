import {
  type ApprovalRequest,
  type Effect,
  type EventDefinitions,
  PACKAGE_REGISTRIES,
  type SessionEvent,
  type TurnEndReason,
} from '#sdk'
import { defineMessages, translate } from '#sdk/shared/labels'

const t = defineMessages({ read: 'read {{path}}', write: 'write {{path}}' })

export function noticeTypesOf(definitions: EventDefinitions): string[] {
  return [...definitions].flatMap(([type, { rank }]) => (rank === 'notice' ? type : []))
}

/** What someone who follows a session without the window is told of an event, if anything. */
export function noticeOf(definitions: EventDefinitions, { type, data }: SessionEvent): string | undefined {
  const definition = definitions.get(type)
  return definition?.rank === 'notice' ? definition.tell?.(data as never) : undefined
}

export function describeEnding(reason: TurnEndReason): string {
  switch (reason.kind) {
    case 'error':
      return reason.error.message
    case 'blocked':
      return reason.reason ?? 'A plugin stopped the turn.'
    case 'max-tokens':
      return "The answer was cut off at the model's output limit."
    default:
      return 'The turn was stopped before it was finished.'
  }
}

/** What a call that asks would do. A command is left to each front end, which has its own way to show one. */
export function describeEffect(
  effect: Exclude<Effect, { kind: 'run' }>,
  { arguments: args, registries }: Pick<ApprovalRequest, 'arguments' | 'registries'>,
): string {
  switch (effect.kind) {
    case 'net':
      return translate(
        `connect to ${effect.host === PACKAGE_REGISTRIES && registries ? registries.join(', ') : effect.host}`,
      )
    case 'variable':
      return translate(`use the variable ${effect.name}`)
    case 'unknown':
      return JSON.stringify(args, null, 2)
    default:
      return t(effect.kind, { path: effect.path })
  }
}
