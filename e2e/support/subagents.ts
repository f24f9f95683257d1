// A script for several agents at once, whose requests come in no fixed order.
import type { RawReply, ScriptedModel, StreamedReply } from './scripted-model.ts'

type Line = string | StreamedReply | RawReply

/** A call of `subagent` whose prompt names the role that `cast` gives it. */
export function delegation(role: string, more: object = {}): { name: string; args: object } {
  return { name: 'subagent', args: { description: role, prompt: `Play the ${role}.`, ...more } }
}

/** Gives each role its replies in order, `parent` being whoever has no task. Returns each role's requests, as text. */
export function cast(model: ScriptedModel, script: Record<string, Line[]>): Record<string, string[]> {
  const heard = Object.fromEntries(Object.keys(script).map((role): [string, string[]] => [role, []]))
  model.otherwise(({ raw }) => {
    const role = [...raw.matchAll(/will see\.\\n\\nPlay the ([^.]+)\./g)].at(-1)?.[1] ?? 'parent'
    const line = script[role]?.[heard[role]!.push(raw) - 1]
    if (line === undefined) throw new Error(`The ${role} has no reply left.`)
    return line
  })
  return heard
}
