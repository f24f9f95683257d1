import { type ReactNode, useMemo, useSyncExternalStore } from 'react'
import type { Context } from '#sdk'
import { type EditorAddonProps, WishBar } from '#sdk/ui'
import { t } from './messages.ts'
import { TextLender } from './text-lender.ts'

export const name = 'text-edits'
export const inject = ['slots']

export function apply({ slots }: Context): void {
  slots.add('editorAddon', { id: name, view: TextWishes })
}

function TextWishes({ place, editor, isReloading }: EditorAddonProps): ReactNode {
  const lender = useMemo(() => new TextLender(editor, isReloading), [editor, isReloading])
  const selected = useSyncExternalStore(
    (changed) => {
      const listener = editor.onDidChangeCursorSelection(changed)
      return () => listener.dispose()
    },
    () => editor.getSelection()?.isEmpty() === false,
  )
  return <WishBar place={place} lender={lender} prompt={t('prompt')} resting={selected ? 'button' : 'hidden'} />
}
