import type { ReactNode } from 'react'
import type { PermissionMode } from '../approvals.ts'
import type { Controlled } from './fields.tsx'
import { type Option, Select } from './choices.tsx'
import { useFeed } from './hooks.ts'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({
  inherit: 'As in the settings',
  'read-only': 'Read-only',
  'read-only.hint': 'Reads the workspace and never edits. Sandboxed commands cannot write.',
  ask: 'Ask',
  'ask.hint': 'Asks before edits, and commands that may change files.',
  auto: 'Auto',
  'auto.hint': 'Edits the workspace and runs sandboxed commands freely.',
  full: 'Full access',
  'full.hint': 'Never asks, and has no sandbox. Only the rules in policy.yaml apply.',
})

export function modeOption(mode: PermissionMode): Option<PermissionMode> {
  return { value: mode, label: t(mode), description: t(`${mode}.hint`) }
}

/** No id of a model, a preset or a mode has this form. */
const INHERIT = '/inherit'

/** A choice that can be left to the settings. */
export function InheritingSelect<Value extends string>({
  value,
  options,
  onChange,
}: Controlled<Value | undefined> & { options: Option<Value>[] }): ReactNode {
  return (
    <Select<Value | typeof INHERIT>
      value={value ?? INHERIT}
      options={[{ value: INHERIT, label: t('inherit') }, ...options]}
      onChange={(next) => onChange(next === INHERIT ? undefined : next)}
    />
  )
}

export function ModelSelect({ value, onChange }: Controlled<string | undefined>): ReactNode {
  const providers = useFeed('models.providers', {}).value ?? []
  const known = providers.flatMap((provider) => provider.models.map(({ id }) => `${provider.id}/${id}`))
  const models = [...new Set([...(value ? [value] : []), ...known])].sort()
  return <InheritingSelect value={value} options={models.map((id) => ({ value: id, label: id }))} onChange={onChange} />
}
