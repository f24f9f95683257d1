import { type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import { type BotProfile, PERMISSION_MODES } from '#sdk'
import {
  Field,
  FieldRow,
  FormDialog,
  InheritingSelect,
  LimitFields,
  ModelSelect,
  modeOption,
  parseLimits,
  presetOption,
  Select,
  TextField,
  type TypedLimits,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { AvatarPicker } from './avatar-picker.tsx'
import css from './bots.module.css'
import { GrantList, parseGrants, type TypedGrants } from './grant-list.tsx'
import { t } from './messages.ts'
import { form, useOpenChat } from './navigation.ts'
import type { BotDraft } from './templates.ts'

const BLANK: Omit<BotProfile, 'cwd'> = {
  name: '',
  avatar: { icon: 'bot', color: 'blue' },
  role: '',
  mode: 'ask',
  grants: [],
  budget: { steps: 50 },
}

const close = (): void => form.setState({ draft: undefined })

export function BotFormHost(): ReactNode {
  const { draft } = useStore(form)
  return draft && <BotForm draft={draft} />
}

function BotForm({ draft }: { draft: BotDraft }): ReactNode {
  const { kernel, actions } = useWindow()
  const openChat = useOpenChat()
  const cwd = useWorkbench((state) => state.cwd) ?? ''
  const presets = useFeed('presets.list', {}).value ?? []
  const others = useFeed('bots.list', {}).value ?? []
  const [profile, setProfile] = useState<BotProfile>({ ...BLANK, cwd, ...draft })
  const [grants, setGrants] = useState<TypedGrants>({ rules: profile.grants, kind: 'net', text: '' })
  const [budget, setBudget] = useState<TypedLimits>(profile.budget)
  const change = (fields: Partial<BotProfile>): void => setProfile((now) => ({ ...now, ...fields }))
  const { id, routine } = draft

  const addGrant = useAsyncAction(() => setGrants({ ...grants, rules: parseGrants(grants), text: '' }))
  const save = useAsyncAction(async () => {
    addGrant.reset()
    const name = profile.name.trim()
    if (!name) throw new Error(t('noName'))
    if (others.some((other) => other.id !== id && other.name === name)) throw new Error(t('nameTaken', { name }))
    const typed = { ...profile, grants: parseGrants(grants), budget: parseLimits(budget) }
    const bot = await kernel.call('bots.save', { id, profile: typed })
    close()
    if (id) return
    openChat(bot)
    if (routine) actions.run('routines.draft', { ...routine, botId: bot.id })
  })

  return (
    <FormDialog
      title={id ? t('editTitle', { name: draft.name ?? '' }) : t('new')}
      onClose={close}
      submitLabel={t(id ? 'save' : 'create')}
      submit={{ ...save, error: addGrant.error ?? save.error }}
    >
      <div className={css.identity}>
        <TextField label={t('name')} value={profile.name} onChange={(name) => change({ name })} />
        <AvatarPicker value={profile.avatar} onChange={(avatar) => change({ avatar })} />
      </div>
      <TextField
        label={t('role')}
        hint={t('roleHint')}
        rows={4}
        value={profile.role}
        onChange={(role) => change({ role })}
      />
      <FieldRow>
        <TextField
          label={t('folder')}
          hint={id && profile.cwd !== draft.cwd && t('moved')}
          mono
          value={profile.cwd}
          onChange={(cwd) => change({ cwd })}
        />
        <Field label={t('model')}>
          <ModelSelect value={profile.model} onChange={(model) => change({ model })} />
        </Field>
        <Field label={t('preset')}>
          <InheritingSelect
            value={profile.preset}
            options={presets.map(presetOption)}
            onChange={(preset) => change({ preset })}
          />
        </Field>
      </FieldRow>
      <Field label={t('mode')} hint={t('rightsHint')}>
        <Select value={profile.mode} options={PERMISSION_MODES.map(modeOption)} onChange={(mode) => change({ mode })} />
      </Field>
      <GrantList value={grants} onChange={setGrants} onAdd={() => void addGrant.run()} />
      <fieldset className={css.group}>
        <legend>{t('budget')}</legend>
        <LimitFields measures={['steps', 'tokens', 'cost', 'seconds']} value={budget} onChange={setBudget} />
      </fieldset>
    </FormDialog>
  )
}
