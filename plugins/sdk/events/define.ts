// How an event of the session log is defined. A plugin default-exports its own from `events.ts`, which is loaded only
// when a log is imported or told, whether the plugin is on or not.
import { z } from 'zod'

export interface EventDefinition<Data = never> {
  /** Built when asked for: only an import needs it. */
  schema(this: void): z.ZodType
  /** One line in the user's language. Without it, the Trajectory shows the event's fields. */
  tell?(this: void, data: Data): string | undefined
  /** A `notice` is also told in the terminal and to editors. `bookkeeping` is listed nowhere. */
  rank?: 'notice' | 'bookkeeping'
}

export type EventDefinitions = ReadonlyMap<string, EventDefinition>

export type EventsOf<Definitions> = {
  [Type in keyof Definitions]: Definitions[Type] extends EventDefinition<infer Data> ? Data : never
}

type DataOf<Schema> = Schema extends z.ZodRawShape ? z.infer<z.ZodObject<Schema>> : z.infer<Schema>

/** `data` gives the fields, or the schema of a type that has a name. */
export function event<Schema extends z.ZodRawShape | z.ZodType>(
  data: () => Schema,
  telling: Omit<EventDefinition<DataOf<Schema>>, 'schema'> = {},
): EventDefinition<DataOf<Schema>> {
  const schema = (): z.ZodType => {
    const given: z.ZodRawShape | z.ZodType = data()
    return given instanceof z.ZodType ? given : z.object(given)
  }
  return { schema, ...telling }
}

export const BOOKKEEPING = { rank: 'bookkeeping' } as const

export function notice<Data>(tell: (data: Data) => string | undefined): Omit<EventDefinition<Data>, 'schema'> {
  return { rank: 'notice', tell }
}
