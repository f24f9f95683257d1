import { MessageSquare, NotebookPen, Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  type Closable,
  ConfirmDialog,
  currentLanguage,
  defineMessages,
  Dialog,
  Form,
  IconButton,
  Muted,
  Notice,
  Row,
  Section,
  TextField,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { Keeper, Note } from './index.ts'

export const name = 'memory'
export const inject = ['slots']

const t = defineMessages({
  memory: 'Memory',
  remember: 'Remember',
  user: 'About you',
  userHint: 'The agent sees these in every folder.',
  workspace: 'About this folder',
  workspaceHint: 'The agent sees these only in this folder.',
  bot: 'Memory',
  botHint: 'Read only by this bot.',
  none: 'No notes yet. Ask the agent to remember something, or add one.',
  add: 'Add a note',
  edit: 'Edit the note',
  note: 'Note',
  save: 'Save',
  remove: 'Delete the note',
  source: 'Show where it came from',
  byAgent: 'Saved by the agent, {{date}}',
  byUser: 'Written by you, {{date}}',
})

type Draft = Keeper & { id?: string; text: string }

export function apply({ slots }: Context): void {
  slots.add('settingsPage', { id: name, order: 46, icon: NotebookPen, label: () => t('memory'), view: Page })
  slots.add('botSection', { id: name, order: 50, view: ({ bot }) => <Notes scope="bot" keeper={{ botId: bot.id }} /> })
  slots.add('toolView', {
    id: 'remember',
    icon: NotebookPen,
    verb: () => t('remember'),
    object: ({ args }) => (typeof args.text === 'string' ? args.text : ''),
  })
}

function Page(): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  return (
    <>
      {cwd && <Notes scope="workspace" keeper={{ cwd }} />}
      <Notes scope="user" keeper={{}} />
    </>
  )
}

function Notes({ scope, keeper }: { scope: 'workspace' | 'user' | 'bot'; keeper: Keeper }): ReactNode {
  const { value, error } = useFeed('notes.list', keeper)
  const [draft, setDraft] = useState<Draft>()
  const notes = value?.filter(({ cwd, botId }) => cwd === keeper.cwd && botId === keeper.botId)
  const add = { label: t('add'), icon: Plus, onClick: () => setDraft({ text: '', ...keeper }) }
  return (
    <Section title={t(scope)} description={t(`${scope}Hint`)} button={add}>
      {error && <Notice tone="error">{error.message}</Notice>}
      {notes?.length === 0 && <Muted>{t('none')}</Muted>}
      {notes?.map((note) => (
        <NoteRow key={note.id} note={note} onEdit={() => setDraft(note)} />
      ))}
      {draft && <NoteDialog draft={draft} onClose={() => setDraft(undefined)} />}
    </Section>
  )
}

function NoteRow({ note: { id, text, time, source }, onEdit }: { note: Note; onEdit(this: void): void }): ReactNode {
  const { kernel, actions } = useWindow()
  const [deleting, setDeleting] = useState(false)
  const kept = useFeed('sessions.list', {}).value?.some((session) => session.id === source?.sessionId)
  const show = source && kept && (() => actions.run('chat.open', source))
  return (
    <Row
      label={text}
      description={t(source ? 'byAgent' : 'byUser', {
        date: new Date(time).toLocaleDateString(currentLanguage(), { dateStyle: 'medium' }),
      })}
    >
      {show && <IconButton size="sm" icon={MessageSquare} label={t('source')} onClick={show} />}
      <IconButton size="sm" icon={Pencil} label={t('edit')} onClick={onEdit} />
      <IconButton size="sm" icon={Trash2} label={t('remove')} onClick={() => setDeleting(true)} />
      {deleting && (
        <ConfirmDialog
          danger
          title={t('remove')}
          description={text}
          confirmLabel={t('remove')}
          onConfirm={() => kernel.call('notes.delete', { id })}
          onClose={() => setDeleting(false)}
        />
      )}
    </Row>
  )
}

function NoteDialog({ draft: { id, cwd, botId, text: first }, onClose }: Closable & { draft: Draft }): ReactNode {
  const { kernel } = useWindow()
  const [text, setText] = useState(first)
  const save = useAsyncAction(() => kernel.call('notes.save', { id, cwd, botId, text }).then(onClose))
  return (
    <Dialog title={t(id ? 'edit' : 'add')} onClose={onClose}>
      <Form onSubmit={save.run}>
        <TextField label={t('note')} error={save.error} rows={5} value={text} onChange={setText} />
        <Button type="submit" variant="primary" pending={save.pending} disabled={!text.trim()}>
          {t('save')}
        </Button>
      </Form>
    </Dialog>
  )
}
