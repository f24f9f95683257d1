import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeProblem, PERMISSION_MODES, type PermissionMode } from '#sdk'
import {
  Code,
  GrantRuleText,
  IconButton,
  modeOption,
  Notice,
  RadioGroup,
  Row,
  Section,
  Spinner,
  Stack,
  translate,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { SavedRule } from './index.ts'
import { t } from './messages.ts'

export function PermissionsPage(): ReactNode {
  return (
    <Stack gap={8}>
      <DefaultMode />
      <SavedRules />
      <PolicyState />
    </Stack>
  )
}

function DefaultMode(): ReactNode {
  const { kernel } = useWindow()
  const defaults = useFeed('sessions.options', {})
  const save = useAsyncAction((value: PermissionMode) => kernel.call('settings.set', { path: ['mode'], value }))
  const error = save.error ?? defaults.error?.message
  return (
    <Section title={t('defaultMode')} description={t('defaultModeHint')}>
      <RadioGroup
        label={t('defaultMode')}
        value={defaults.value?.mode}
        options={PERMISSION_MODES.map(modeOption)}
        onChange={(mode) => void save.run(mode)}
      />
      {error && <Notice tone="error">{error}</Notice>}
    </Section>
  )
}

function SavedRules(): ReactNode {
  const { kernel } = useWindow()
  const sessionId = useWorkbench((state) => state.sessionId)
  const rules = useFeed('permissions.rules', { sessionId })
  const remove = useAsyncAction(({ scope, owner, key }: SavedRule) =>
    kernel.call('permissions.revoke', { scope, owner, key }),
  )
  const error = remove.error ?? rules.error?.message
  return (
    <Section title={t('saved')} description={t('savedHint')}>
      {error && <Notice tone="error">{error}</Notice>}
      {!rules.value && !error && <Spinner />}
      {rules.value?.length === 0 && <Row label={t('noRules')} description={t('noRulesHint')} />}
      {rules.value?.map((saved) => (
        <Row
          key={saved.owner + saved.key}
          label={<GrantRuleText rule={saved.rule} />}
          description={t(`scope.${saved.scope}`, { path: saved.owner })}
        >
          <IconButton icon={Trash2} size="sm" label={t('remove')} onClick={() => void remove.run(saved)} />
        </Row>
      ))}
    </Section>
  )
}

function PolicyState(): ReactNode {
  const { value: policy, error } = useFeed('policy.status', {})
  if (!policy) return error ? <Notice tone="error">{error.message}</Notice> : <Spinner />
  const { file, rules, problems } = policy
  return (
    <Section
      title={t('policy')}
      description={
        <>
          {t('policyHint')} <Code>{file}</Code>
        </>
      }
    >
      {problems.length > 0 && (
        <Notice tone="error" title={t('policyInvalid')}>
          {problems.map((problem, index) => (
            <div key={index}>{translate(describeProblem(problem))}</div>
          ))}
        </Notice>
      )}
      {problems.length + rules.length === 0 && (
        <Row
          label={t('noPolicy')}
          description={
            <>
              {t('noPolicyHint')} <Code>{'deny: [{ read: .env }]'}</Code>
            </>
          }
        />
      )}
      {rules.map(({ kind, pattern, reason }, index) => (
        <Row
          key={index}
          label={
            <span>
              {t(`deny.${kind}`)} <Code>{pattern}</Code>
            </span>
          }
          description={reason}
        />
      ))}
    </Section>
  )
}
