import type { EventDefinition, EventDefinitions } from '#sdk'
import { conversationEvents } from '#sdk/events/conversation'
import { sharedEvents } from '#sdk/events/shared'

const ofPlugins = import.meta.glob<Record<string, EventDefinition>>('../../plugins/*/*/events.ts', {
  eager: true,
  import: 'default',
})

/** Those of every built-in plugin, whether it is on or not. */
export const EVENT_DEFINITIONS: EventDefinitions = new Map(
  [conversationEvents, sharedEvents, ...Object.values(ofPlugins)].flatMap((each) => Object.entries(each)),
)
