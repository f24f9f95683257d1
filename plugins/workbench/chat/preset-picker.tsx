import { Layers } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ComposerProps, Menu, PickerButton, presetOption, useFeed, useProjection } from '#sdk/ui'
import { t } from './messages.ts'

/** A preset fixes what the whole conversation rests on, so after the first turn this is offered only if it has gone. */
export function PresetPicker({ sessionId, options, choose }: ComposerProps): ReactNode {
  const presets = useFeed('presets.list', {}).value?.map(presetOption) ?? []
  const progress = useProjection(sessionId, 'progress')
  const current = presets.find(({ value }) => value === options.preset)
  if (presets.length < 2 || (current && sessionId && progress?.turn !== 0)) return null
  const name = current?.label ?? options.preset ?? t('preset')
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
