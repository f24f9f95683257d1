import { type ReactNode, useId } from 'react'
import { Checkbox, type Controlled, Field, FieldRow, Select, TextField, TextInput } from '#sdk/ui'
import { dayName, WEEK } from './describe.ts'
import { REPEATS, type ScheduleForm } from './form.ts'
import { t } from './messages.ts'
import css from './routines.module.css'

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]

export type TimingForm = ScheduleForm & { timeZone: string }

export function ScheduleFields({ value: form, onChange }: Controlled<TimingForm>): ReactNode {
  const zones = useId()
  const { repeat, days } = form

  function typed(key: 'time' | 'date' | 'amount' | 'cron'): Controlled<string> {
    return { value: form[key], onChange: (text) => onChange({ ...form, [key]: text }) }
  }

  return (
    <>
      <FieldRow>
        <Field label={t('repeat')}>
          <Select
            value={repeat}
            options={REPEATS.map((value) => ({ value, label: t(`repeat.${value}`) }))}
            onChange={(value) => onChange({ ...form, repeat: value })}
          />
        </Field>
        {repeat === 'once' && <TextField label={t('date')} type="date" {...typed('date')} />}
        {repeat !== 'interval' && repeat !== 'custom' && (
          <TextField label={t('time')} placeholder="09:00" {...typed('time')} />
        )}
        {repeat === 'interval' ? (
          <>
            <TextField label={t('amount')} inputMode="numeric" {...typed('amount')} />
            <Field label={t('unit')}>
              <Select
                value={form.unit}
                options={(['minutes', 'hours', 'days'] as const).map((value) => ({ value, label: t(`unit.${value}`) }))}
                onChange={(unit) => onChange({ ...form, unit })}
              />
            </Field>
          </>
        ) : (
          <Field label={t('zone')}>
            <TextInput
              list={zones}
              value={form.timeZone}
              onChange={({ target }) => onChange({ ...form, timeZone: target.value })}
            />
            <datalist id={zones}>
              {ZONES.map((zone) => (
                <option key={zone}>{zone}</option>
              ))}
            </datalist>
          </Field>
        )}
      </FieldRow>
      {repeat === 'weekly' && (
        <fieldset className={css.days} aria-label={t('days')}>
          {WEEK.map((day) => (
            <Checkbox
              key={day}
              label={dayName(day, 'short')}
              checked={days.includes(day)}
              onChange={(on) => onChange({ ...form, days: on ? [...days, day] : days.filter((each) => each !== day) })}
            />
          ))}
        </fieldset>
      )}
      {repeat === 'custom' && <TextField label={t('cron')} hint={t('cronHint')} mono {...typed('cron')} />}
    </>
  )
}
