import { type ReactNode, useState } from 'react'
import { type Closable, FormDialog, Notice, TextField, useAsyncAction } from '#sdk/ui'
import { localZone } from './describe.ts'
import { type FormFault, formOf, scheduleOf } from './form.ts'
import { t } from './messages.ts'
import { Preview } from './preview.tsx'
import { type Cursor, MAX_NAME_CHARS, MAX_PROMPT_CHARS, type RoutineDraft, type Timing } from './routine.ts'
import { type Fault, faultOf, isSameTiming, tidy } from './schedule.ts'
import { ScheduleFields, type TimingForm } from './schedule-fields.tsx'

/** It has a cursor if the routine exists already. */
export type Opening = Omit<RoutineDraft, 'timeZone'> & { timeZone?: string; cursor?: Cursor }

interface EditorProps extends Closable {
  opening: Opening
  saveLabel?: string
  onSave(this: void, draft: RoutineDraft): Promise<unknown>
}

function firstForm({ schedule, timeZone = localZone() }: Opening): TimingForm {
  const form = formOf(schedule)
  // Swedish dates are written as ISO 8601 has them.
  return { ...form, timeZone, date: form.date || new Date().toLocaleDateString('sv', { timeZone }) }
}

/** A saved timing stands even when its time has passed, so that the rest can still be edited. */
function timingOf(form: TimingForm, saved: Timing | undefined): Timing | Fault | FormFault {
  const schedule = scheduleOf(form)
  if (typeof schedule === 'string') return schedule
  // An interval has no field for the zone, so a slip in it could not be mended.
  const timeZone = schedule.kind === 'interval' ? (saved?.timeZone ?? localZone()) : form.timeZone
  const timing = tidy({ schedule, timeZone })
  return saved && isSameTiming(saved, timing) ? saved : (faultOf(timing, Date.now()) ?? timing)
}

function faultOfText(text: string, most: number, missing: string): string | undefined {
  if (!text.trim()) return missing
  return text.trim().length > most ? t('tooLong', { most }) : undefined
}

export function Editor({ opening, saveLabel = t('save'), onSave, onClose }: EditorProps): ReactNode {
  const [name, setName] = useState(opening.name)
  const [prompt, setPrompt] = useState(opening.prompt)
  const [form, setForm] = useState(() => firstForm(opening))
  const [tried, setTried] = useState(false)

  const { botId, cursor, schedule, timeZone = localZone() } = opening
  const saved = cursor && { schedule, timeZone }
  const timing = timingOf(form, saved)
  const nameFault = faultOfText(name, MAX_NAME_CHARS, t('needName'))
  const promptFault = faultOfText(prompt, MAX_PROMPT_CHARS, t('needPrompt'))
  const save = useAsyncAction(async () => {
    setTried(true)
    if (typeof timing === 'string' || nameFault || promptFault) return
    await onSave({ botId, name, prompt, ...timing })
    onClose()
  })

  return (
    <FormDialog title={t(cursor ? 'edit' : 'add')} onClose={onClose} submitLabel={saveLabel} submit={save}>
      <TextField label={t('name')} error={tried ? nameFault : undefined} value={name} onChange={setName} />
      <TextField
        label={t('prompt')}
        hint={t('promptHint')}
        error={tried ? promptFault : undefined}
        rows={4}
        value={prompt}
        onChange={setPrompt}
      />
      <ScheduleFields value={form} onChange={setForm} />
      {typeof timing === 'string' ? (
        <Notice tone="error">{t(`fault.${timing}`)}</Notice>
      ) : (
        <Preview key={JSON.stringify(timing)} timing={timing} anchor={timing === saved ? cursor?.anchor : undefined} />
      )}
    </FormDialog>
  )
}
