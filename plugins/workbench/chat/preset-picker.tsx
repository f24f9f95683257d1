import { Layers } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ComposerProps, Menu, PickerButton, presetOption, useFeed, useProjection } from '#sdk/ui'
import { t } from './messages.ts'

/** Offered only before the first turn: a preset fixes the tools and prompt that the whole conversation rests on. */
export function PresetPicker({ sessionId, options, choose }: ComposerProps): ReactNode {
  const presets = useFeed('presets.list', {}).value?.map(presetOption) ?? []
  const progress = useProjection(sessionId, 'progress')
  if (presets.length < 2 || (sessionId && progress?.turn !== 0)) return null
  const name = presets.find(({ value }) => value === options.preset)?.label ?? options.preset ?? t('preset')
  const items = presets.map(({ value, ...words }) => ({
    ...words,
    checked: value === options.preset,
    onSelect: () => choose({ preset: value }),
  }))
  return (
    <Menu
      side="top"
      trigger={
        <PickerButton icon={Layers} aria-label={t('presetIs', { name })}>
          {name}
        </PickerButton>
      }
      groups={[{ label: t('preset'), items }]}
    />
  )
}
