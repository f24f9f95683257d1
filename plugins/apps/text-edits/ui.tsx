import { type ReactNode, useMemo } from 'react'
import type { Context } from '#sdk'
import { type EditorAddonProps, useEventValue, WishBar } from '#sdk/ui'
import { t } from './messages.ts'
import { TextSelectionSource } from './text-selection-source.ts'

export const name = 'text-edits'
export const inject = ['slots']

export function apply({ slots }: Context): void {
  slots.add('editorAddon', { id: name, view: TextWishes })
}

function TextWishes({ place, editor, isReloading }: EditorAddonProps): ReactNode {
  const selectionSource = useMemo(() => new TextSelectionSource(editor, isReloading), [editor, isReloading])
  const selected = useEventValue(editor.onDidChangeCursorSelection, () => editor.getSelection()?.isEmpty() === false)
  return (
    <WishBar
      place={place}
      selectionSource={selectionSource}
      prompt={t('prompt')}
      resting={selected ? 'button' : 'hidden'}
    />
  )
}
