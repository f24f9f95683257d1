import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { GrantRule } from '#sdk'
import { Button, type Controlled, GrantRuleText, IconButton, Select, Stack, TextBox } from '#sdk/ui'
import css from './bots.module.css'
import { t } from './messages.ts'

const EXAMPLES = {
  net: 'export.arxiv.org',
  read: '~/Documents',
  write: 'reports',
  run: 'npm test',
  tool: 'message_bot',
  variable: 'GITHUB_TOKEN',
}
const KINDS = Object.keys(EXAMPLES) as GrantRule['kind'][]

/** The rules so far, and one that is being typed. */
export interface TypedGrants {
  rules: GrantRule[]
  kind: GrantRule['kind']
  text: string
}

/** The rules, with the one being typed: whoever saves without pressing Add meant it too. */
export function parseGrants({ rules, kind, text }: TypedGrants): GrantRule[] {
  const subject = text.trim()
  if (!subject) return rules
  if (kind === 'net') return [...rules, { kind, host: subject }]
  if (kind === 'tool' || kind === 'variable') return [...rules, { kind, name: subject }]
  if (kind !== 'run') return [...rules, { kind, path: subject }]
  if (/["'`$;|&<>*“”‘’]/.test(subject)) throw new Error(t('plainWords'))
  return [...rules, { kind, words: subject.split(/\s+/), exact: false, sandboxed: true }]
}

export function GrantList({
  value,
  onChange,
  onAdd,
}: Controlled<TypedGrants> & { onAdd(this: void): void }): ReactNode {
  const { rules, kind, text } = value
  return (
    <fieldset className={css.group}>
      <legend>{t('grants')}</legend>
      {rules.map((rule, index) => (
        <Stack key={index} direction="row" justify="space-between">
          <GrantRuleText rule={rule} />
          <IconButton
            size="sm"
            icon={X}
            label={t('removeGrant')}
            onClick={() => onChange({ ...value, rules: rules.toSpliced(index, 1) })}
          />
        </Stack>
      ))}
      <div className={css.newGrant}>
        <Select
          label={t('grantKind')}
          value={kind}
          options={KINDS.map((each) => ({ value: each, label: t(`grant.${each}`) }))}
          onChange={(next) => onChange({ ...value, kind: next })}
        />
        <TextBox
          mono
          label={t('grantSubject')}
          placeholder={EXAMPLES[kind]}
          value={text}
          onChange={(typed) => onChange({ ...value, text: typed })}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return
            event.preventDefault()
            onAdd()
          }}
        />
        <Button icon={Plus} disabled={!text.trim()} onClick={onAdd}>
          {t('addGrant')}
        </Button>
      </div>
    </fieldset>
  )
}
