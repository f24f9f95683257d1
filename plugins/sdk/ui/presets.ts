import type { Preset } from '../agent.ts'
import type { Option } from './choices.tsx'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({
  standard: 'Standard',
  standardHint: 'Every tool, and the folder’s own instructions',
  code: 'Code',
  codeHint: 'The model calls the tools from programs that it writes',
  creator: 'Creator',
  creatorHint: 'Describe a feature, and the agent writes a plugin for it',
  minimal: 'Minimal',
  minimalHint: 'A shell, one editor tool and a short fixed prompt',
})

/** A preset as a choice: a built-in one in the user's language, any other in its own words. */
export function presetOption({ id, description }: Pick<Preset, 'id' | 'description'>): Option<string> {
  if (id === 'standard' || id === 'code' || id === 'creator' || id === 'minimal')
    return { value: id, label: t(id), description: t(`${id}Hint`) }
  return { value: id, label: id, description }
}
