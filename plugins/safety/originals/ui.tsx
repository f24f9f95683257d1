import { ArrowUp, ChevronRight, Lock, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  Checkbox,
  Code,
  type ComposerProps,
  defineMessages,
  Dialog,
  IconButton,
  Muted,
  Notice,
  ScrollBox,
  splitPath,
  Stack,
  useFeed,
} from '#sdk/ui'

export const name = 'originals'
export const inject = ['slots']

const t = defineMessages({
  mark: 'Leave originals alone',
  hint: 'In this session, neither tools nor commands can change what you tick.',
  marked: 'Read-only: {{paths}}',
  clear: 'Make all writable again',
  up: 'Go up',
  enter: 'Look into {{name}}',
  more: 'Only the first {{count}} entries are listed. Tick the folder for all of them.',
  finish: 'Done',
})

const MAX_LISTED = 300

export function apply({ slots }: Context): void {
  slots.add('composerFilesItem', { id: name, icon: Lock, label: () => t('mark'), dialog: MarkDialog })
  slots.add('composerChip', { id: name, order: 10, view: MarkedChip })
}

function MarkedChip({ options: { readOnly = [] }, choose }: ComposerProps): ReactNode {
  if (readOnly.length === 0) return null
  return (
    <Stack direction="row" gap={1} align="center">
      <Lock />
      <Muted>{t('marked', { paths: readOnly.slice(0, 3).join(', ') + (readOnly.length > 3 ? ', …' : '') })}</Muted>
      <IconButton size="sm" icon={X} label={t('clear')} onClick={() => choose({ readOnly: [] })} />
    </Stack>
  )
}

function MarkDialog({ cwd, options, choose, onClose }: ComposerProps & { onClose(this: void): void }): ReactNode {
  const [marks, setMarks] = useState(options.readOnly ?? [])
  const [folder, setFolder] = useState('')
  const { value: entries = [], error } = useFeed('files.list', { cwd, path: folder || '.' })
  const inherited = marks.some((mark) => `${folder}/`.startsWith(`${mark}/`))

  function finish(): void {
    choose({ readOnly: marks })
    onClose()
  }

  const rows = entries.slice(0, MAX_LISTED).map(({ name: entry, type }) => {
    const path = folder ? `${folder}/${entry}` : entry
    const onChange = (on: boolean): void => setMarks(on ? [...marks, path] : marks.filter((mark) => mark !== path))
    return (
      <Stack key={path} direction="row" align="center" justify="space-between" style={{ minHeight: 28 }}>
        <Checkbox
          label={type === 'directory' ? `${entry}/` : entry}
          checked={inherited || marks.includes(path)}
          disabled={inherited}
          onChange={onChange}
        />
        {type === 'directory' && (
          <IconButton
            size="sm"
            icon={ChevronRight}
            label={t('enter', { name: entry })}
            onClick={() => setFolder(path)}
          />
        )}
      </Stack>
    )
  })
  return (
    <Dialog
      title={t('mark')}
      description={t('hint')}
      onClose={onClose}
      footer={
        <Button variant="primary" onClick={finish}>
          {t('finish')}
        </Button>
      }
    >
      {folder && (
        <Stack direction="row" gap={2} align="center">
          <IconButton size="sm" icon={ArrowUp} label={t('up')} onClick={() => setFolder(splitPath(folder).folder)} />
          <Code>{folder}</Code>
        </Stack>
      )}
      {error && <Notice tone="error">{error.message}</Notice>}
      <ScrollBox label={t('mark')}>{rows}</ScrollBox>
      {entries.length > MAX_LISTED && <Muted>{t('more', { count: MAX_LISTED })}</Muted>}
    </Dialog>
  )
}
