// How a call reads, by the view that its tool has or without one.
import type { CallView, SlotEntry } from '#sdk/ui'

export type ToolView = SlotEntry<'toolView'>

export function toolViewOf(views: readonly ToolView[], { name }: CallView): ToolView | undefined {
  return views.find(({ id }) => id === name) ?? views.find(({ prefix }) => prefix && name.startsWith(prefix))
}

export function verbOf(tool: ToolView | undefined, call: CallView): string {
  return tool?.description?.(call) || (tool?.verb() ?? call.name)
}

export function objectOf(tool: ToolView | undefined, call: CallView): string {
  return tool ? tool.object(call) : (Object.values(call.args).find((value) => typeof value === 'string') ?? '')
}

export function opensByItself(tool: ToolView | undefined, call: CallView): boolean {
  return tool?.expanded?.(call) ?? false
}
