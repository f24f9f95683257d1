import { type ReactNode, useId } from 'react'
import { Checkbox, Field, FieldRow, Select, TextInput } from '#sdk/ui'
import { dayName, WEEK } from './describe.ts'
import { REPEATS, type ScheduleForm } from './form.ts'
import { t } from './messages.ts'
import css from './routines.module.css'

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]

export type TimingForm = ScheduleForm & { timeZone: string }

export function ScheduleFields({
  form,
  onChange,
}: {
  form: TimingForm
  onChange(this: void, form: TimingForm): void
}): ReactNode {
  const zones = useId()
  const { repeat, days } = form

  function typed(key: 'time' | 'date' | 'amount' | 'cron' | 'timeZone'): Parameters<typeof TextInput>[0] {
    return { value: form[key], onChange: ({ target }) => onChange({ ...form, [key]: target.value }) }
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
        {repeat === 'once' && (
          <Field label={t('date')}>
            <TextInput type="date" {...typed('date')} />
          </Field>
        )}
        {repeat !== 'interval' && repeat !== 'custom' && (
          <Field label={t('time')}>
            <TextInput placeholder="09:00" {...typed('time')} />
          </Field>
        )}
        {repeat === 'interval' ? (
          <>
            <Field label={t('amount')}>
              <TextInput inputMode="numeric" {...typed('amount')} />
            </Field>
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
            <TextInput list={zones} {...typed('timeZone')} />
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
      {repeat === 'custom' && (
        <Field label={t('cron')} hint={t('cronHint')}>
          <TextInput mono {...typed('cron')} />
        </Field>
      )}
    </>
  )
}
