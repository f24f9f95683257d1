// How the plugin manager and the inspector show a plugin.
import type { ReactNode } from 'react'
import type { Unsupported } from '../features/foreign-plugins.ts'
import type { InspectedPlugin } from '../features/inspector.ts'
import { Badge, type Tone } from './feedback.tsx'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({
  starting: 'Starting',
  active: 'Running',
  partly: 'Partly running',
  pending: 'Waiting',
  failed: 'Stopped',
  off: 'Off',
  'needs-consent': 'Needs consent',
  tool: 'Tools',
  command: 'Commands',
  guard: 'Guards',
  skill: 'Skills',
  panel: 'Panels',
  selection: 'Kinds of selection',
  preset: 'Presets',
  'model adapter': 'Model adapters',
  'prompt section': 'Prompt sections',
  'prompt context': 'Prompt context',
  'prompt variable': 'Prompt variables',
})

type State = InspectedPlugin['state']

const TONES: Partial<Record<State, Tone>> = {
  active: 'success',
  pending: 'warning',
  'needs-consent': 'warning',
  failed: 'error',
}

export function PluginStateBadge({ state, unsupported }: { state: State; unsupported?: Unsupported }): ReactNode {
  if (unsupported) return <Badge>{t('partly')}</Badge>
  return <Badge tone={TONES[state]}>{t(state)}</Badge>
}

/** A kind that has no words here is shown as it is. */
export function contributionHeading(kind: string): string {
  return t(kind as 'tool')
}

/** In the order in which each key first occurs. */
export function groupedBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  return [...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)])
}
