import { ArrowUp, Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Bot } from '#sdk'
import {
  Button,
  Checkbox,
  type Closable,
  type Controlled,
  Dialog,
  FieldRow,
  FormDialog,
  IconButton,
  LimitFields,
  Muted,
  Notice,
  SegmentedControl,
  Select,
  Stack,
  TextField,
  TextInput,
  translate,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { formOf, NEW_PLAN, planOf, type RoomForm } from './form.ts'
import { t } from './messages.ts'
import { MAX_INSTRUCTION_CHARS, MAX_MEMBERS, MAX_NAME_CHARS, MAX_PLACES, type Place, SHARED_MEASURES } from './plan.ts'
import css from './rooms.module.css'

interface RoomDialogProps extends Closable {
  /** Without one it makes a room. */
  id?: string
}

export function RoomDialog({ id, onClose }: RoomDialogProps): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  const { value: bots, error: noBots } = useFeed('bots.list', {})
  const { value: room, error = noBots } = useFeed('rooms.status', id === undefined ? undefined : { id })
  if (error) return <Dialog title={t('unreadable')} description={translate(error.message)} onClose={onClose} />
  if (!bots || (id !== undefined && !room)) return null
  const botIds = bots.map((bot) => bot.id)
  return (
    <Editor
      id={id}
      bots={bots}
      first={formOf(room?.plan ?? NEW_PLAN, room?.cwd ?? cwd ?? '', botIds)}
      onClose={onClose}
    />
  )
}

function Editor({ id, bots, first, onClose }: RoomDialogProps & { bots: Bot[]; first: RoomForm }): ReactNode {
  const services = useWindow()
  const [form, setForm] = useState(first)
  const change = (changes: Partial<RoomForm>): void => setForm({ ...form, ...changes })
  const save = useAsyncAction(async () => {
    const room = await services.kernel.call('rooms.save', { id, cwd: form.cwd.trim(), plan: planOf(form) })
    onClose()
    services.actions.run('chat.open', { cwd: room.cwd, sessionId: room.id })
  })
  const kinds = (['free', 'ordered'] as const).map((value) => ({ value, label: t(value) }))
  return (
    <FormDialog title={t(id ? 'edit' : 'new')} onClose={onClose} submitLabel={t(id ? 'save' : 'create')} submit={save}>
      {bots.length === 0 && <Notice>{t('noBots')}</Notice>}
      <FieldRow>
        <TextField
          label={t('name')}
          value={form.name}
          maxLength={MAX_NAME_CHARS}
          onChange={(name) => change({ name })}
        />
        <TextField
          label={t('folder')}
          hint={t('folderHint')}
          mono
          value={form.cwd}
          onChange={(cwd) => change({ cwd })}
        />
      </FieldRow>
      <fieldset className={css.group}>
        <legend>{t('kind')}</legend>
        <Stack gap={2} align="start">
          <SegmentedControl label={t('kind')} value={form.kind} options={kinds} onChange={(kind) => change({ kind })} />
          <Muted>{t(`${form.kind}Hint`)}</Muted>
        </Stack>
      </fieldset>
      <fieldset className={css.group}>
        <legend>{t('members')}</legend>
        {form.kind === 'free' ? (
          <Members bots={bots} value={form.members} onChange={(members) => change({ members })} />
        ) : (
          <Places bots={bots} value={form.order} onChange={(order) => change({ order })} />
        )}
      </fieldset>
      <fieldset className={css.group}>
        <legend>{t('limits')}</legend>
        <Stack gap={2}>
          <Muted>{t('limitsHint')}</Muted>
          <div className={css.limits}>
            <TextField
              label={t('rounds')}
              inputMode="numeric"
              value={form.rounds}
              onChange={(rounds) => change({ rounds })}
            />
            <LimitFields measures={SHARED_MEASURES} value={form.budget} onChange={(budget) => change({ budget })} />
          </div>
        </Stack>
      </fieldset>
    </FormDialog>
  )
}

function Members({ bots, value: members, onChange }: Controlled<string[]> & { bots: Bot[] }): ReactNode {
  return (
    <Stack direction="row" gap={4} wrap>
      {bots.map(({ id, name }) => (
        <Checkbox
          key={id}
          label={name}
          checked={members.includes(id)}
          disabled={members.length >= MAX_MEMBERS && !members.includes(id)}
          onChange={(checked) => onChange(checked ? [...members, id] : members.filter((other) => other !== id))}
        />
      ))}
    </Stack>
  )
}

function Places({ bots, value: order, onChange }: Controlled<Place[]> & { bots: Bot[] }): ReactNode {
  const options = bots.map(({ id, name }) => ({ value: id, label: name }))
  return (
    <Stack gap={2}>
      {order.map((each, index) => {
        const place = index + 1
        const change = (changes: Partial<Place>): void => onChange(order.with(index, { ...each, ...changes }))
        return (
          <div key={place} className={css.place}>
            <Muted>{place}</Muted>
            <Select
              label={t('placeBot', { place })}
              placeholder={t('chooseBot')}
              value={each.botId}
              options={options}
              onChange={(botId) => change({ botId })}
            />
            <TextInput
              aria-label={t('placeInstruction', { place })}
              maxLength={MAX_INSTRUCTION_CHARS}
              value={each.instruction}
              onChange={({ target }) => change({ instruction: target.value })}
            />
            <IconButton
              size="sm"
              icon={ArrowUp}
              label={t('moveUp', { place })}
              disabled={index === 0}
              onClick={() => onChange(order.toSpliced(index - 1, 2, each, order[index - 1]!))}
            />
            <IconButton
              size="sm"
              icon={X}
              label={t('removePlace', { place })}
              disabled={order.length === 1}
              onClick={() => onChange(order.toSpliced(index, 1))}
            />
          </div>
        )
      })}
      <div>
        <Button
          size="sm"
          variant="ghost"
          icon={Plus}
          disabled={order.length >= MAX_PLACES}
          onClick={() => onChange([...order, { botId: '', instruction: '' }])}
        >
          {t('addPlace')}
        </Button>
      </div>
    </Stack>
  )
}
