import type { ReactNode } from 'react'
import type { Measure, Spend } from '../features/usage.ts'
import { type Controlled, FieldRow, TextField } from './fields.tsx'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({
  steps: 'Steps',
  toolCalls: 'Tool calls',
  tokens: 'Tokens',
  cost: 'Cost in US dollars',
  seconds: 'Working time in seconds',
  none: 'No limit',
  notANumber: '“{{text}}” is not a number above 0.',
})

export function measureLabel(measure: Measure | 'none'): string {
  return t(measure)
}

/** Not a small m, which in a limit on time would mean minutes. */
const EXPONENTS: Record<string, number> = { k: 3, K: 3, 千: 3, 万: 4, M: 6, 百万: 6, 千万: 7, 亿: 8 }

/** Takes full-width digits, thousands separators, `200k` and `200万`, as people type them. */
export function parseAmount(text: string): number {
  const plain = text
    .normalize('NFKC')
    .replaceAll(/,(?=\d{3}\b)|[\s$]/g, '')
    .replace('。', '.')
  const amount = Number(plain.replace(/([kKM亿]|[百千]?万|千)$/, (unit) => `e${EXPONENTS[unit]}`))
  if (amount > 0 && Number.isFinite(amount)) return amount
  throw new Error(t('notANumber', { text }))
}

/** Limits as they stand in a form. */
export type TypedLimits = Partial<Record<Measure, string | number>>

export function parseLimits(typed: TypedLimits): Partial<Spend> {
  const filled = Object.entries(typed).filter(([, text]) => String(text).trim())
  return Object.fromEntries(filled.map(([measure, text]) => [measure, parseAmount(String(text))]))
}

interface LimitFieldsProps extends Controlled<TypedLimits> {
  measures: readonly Measure[]
}

export function LimitFields({ measures, value, onChange }: LimitFieldsProps): ReactNode {
  return (
    <FieldRow>
      {measures.map((measure) => (
        <TextField
          key={measure}
          label={t(measure)}
          inputMode="decimal"
          placeholder={t('none')}
          value={String(value[measure] ?? '')}
          onChange={(typed) => onChange({ ...value, [measure]: typed })}
        />
      ))}
    </FieldRow>
  )
}
