import { AtSign, FileText, Folder, Paperclip } from 'lucide-react'
import { type ChangeEvent, type ReactNode, type RefObject, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { MAX_ATTACHED_BYTES, MAX_FOLDER_FILES } from '#sdk'
import { type ComposerProps, ErrorBoundary, Menu, PickerButton, useSlot } from '#sdk/ui'
import { attach } from './attachments.ts'
import { appendText, type Draft } from './draft.ts'
import { t } from './messages.ts'
import { type Offered, pickFolder } from './offered-files.ts'

interface FilesMenuProps {
  composer: ComposerProps
  draft: Draft
  input: RefObject<HTMLTextAreaElement | null>
}

/** The ways to give the agent files, and what plugins add about them. */
export function FilesMenu({ composer, draft, input }: FilesMenuProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null)
  const added = useSlot('composerFilesItem')
  const [shownId, setShownId] = useState<string>()
  const shown = added.find(({ id }) => id === shownId)

  function add(offered: Offered[]): void {
    void attach(draft, offered)
    input.current?.focus()
  }

  function onPick({ target }: ChangeEvent<HTMLInputElement>): void {
    add([...(target.files ?? [])])
    target.value = ''
  }

  function mention(): void {
    flushSync(() => appendText(draft, '@'))
    input.current?.focus()
  }

  const own = [
    {
      icon: FileText,
      label: t('attachFiles'),
      description: t('attachFilesHint', { limit: MAX_ATTACHED_BYTES / 2 ** 20 }),
      onSelect: () => picker.current?.click(),
    },
    {
      icon: Folder,
      label: t('attachFolder'),
      description: t('attachFolderHint', { limit: MAX_FOLDER_FILES }),
      onSelect: () => pickFolder((folder) => add([folder])),
    },
    { icon: AtSign, label: t('mention'), onSelect: mention },
  ]
  const others = added.map(({ id, icon, label }) => ({ icon, label: label(), onSelect: () => setShownId(id) }))
  return (
    <>
      <Menu
        side="top"
        trigger={<PickerButton icon={Paperclip}>{t('attach')}</PickerButton>}
        groups={[{ items: own }, { items: others }]}
      />
      <input ref={picker} type="file" multiple hidden onChange={onPick} />
      {shown && (
        <ErrorBoundary name={shown.id}>
          <shown.dialog {...composer} onClose={() => setShownId(undefined)} />
        </ErrorBoundary>
      )}
    </>
  )
}
