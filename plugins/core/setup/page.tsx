import { Luggage } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { SETUP_KINDS, type SetupItem, splitAddress } from '#sdk'
import {
  Badge,
  Button,
  type Closable,
  CodeBlock,
  Dialog,
  EmptyState,
  LoadState,
  Muted,
  Notice,
  revealHidden,
  Row,
  Section,
  translate,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'

const TONES = {
  'in-force': 'success',
  'on-demand': 'neutral',
  'needs-trust': 'warning',
  offered: 'neutral',
  'passed-over': 'warning',
} as const

/** What the user can decide comes first, since a banner sends them here for it. */
const SECTIONS = ['needs-trust', 'offered', ...SETUP_KINDS] as const

function sectionOf({ kind, state }: SetupItem): (typeof SECTIONS)[number] {
  return state === 'needs-trust' || state === 'offered' ? state : kind
}

export function SetupPage(): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  const { value: items, error } = useFeed('setup.items', { cwd })
  const [reviewed, setReviewed] = useState<SetupItem>()
  if (!items) return <LoadState error={error} />
  if (items.length === 0) return <EmptyState icon={Luggage} title={t('nothing')} description={t('nothingHint')} />
  return (
    <>
      <Muted>{t('lead')}</Muted>
      {SECTIONS.filter((section) => items.some((item) => sectionOf(item) === section)).map((section) => (
        <Section key={section} title={t(section)}>
          {items
            .filter((item) => sectionOf(item) === section)
            .map((item, index) => (
              <ItemRow key={index} item={item} cwd={cwd} onReview={() => setReviewed(item)} />
            ))}
        </Section>
      ))}
      {reviewed && <TrustDialog item={reviewed} cwd={cwd} onClose={() => setReviewed(undefined)} />}
    </>
  )
}

type ItemProps = { item: SetupItem; cwd?: string }

function ItemRow({ item, cwd = '', onReview }: ItemProps & { onReview(this: void): void }): ReactNode {
  const { actions } = useWindow()
  const { kind, name, file, origin, state, reason, trust, bring } = item
  const { root } = splitAddress(cwd)
  const place =
    root && /^[\\/]/.test(file.slice(root.length)) && file.startsWith(root) ? file.slice(root.length + 1) : file
  return (
    <Row
      label={name}
      description={[sectionOf(item) !== kind && t(kind), t(origin), place !== name && place, translate(reason)]
        .filter(Boolean)
        .join(' · ')}
    >
      <Badge tone={TONES[state]}>{t(state)}</Badge>
      {trust && (
        <Button size="sm" onClick={onReview}>
          {t('review')}
        </Button>
      )}
      {bring && actions.has(bring) && (
        <Button size="sm" onClick={() => actions.run(bring, { file })}>
          {t('bring')}
        </Button>
      )}
    </Row>
  )
}

function TrustDialog({ item: { kind, file, state, trust }, cwd, onClose }: ItemProps & Closable): ReactNode {
  const { kernel } = useWindow()
  const isWaiting = state === 'needs-trust'
  const decide = useAsyncAction(async () => {
    await kernel.call('setup.trust', { ...trust!, cwd, trusted: isWaiting })
    onClose()
  })
  const footer = (
    <>
      <Button onClick={onClose}>{t('notNow')}</Button>
      <Button variant="primary" onClick={() => void decide.run()}>
        {t(isWaiting ? 'trust' : 'distrust')}
      </Button>
    </>
  )
  const description = t(kind === 'instructions' ? 'trustRead' : kind === 'hook' ? 'trustRun' : 'trustServer')
  return (
    <Dialog title={t('trustTitle')} description={description} footer={footer} onClose={onClose}>
      <Muted>{file}</Muted>
      <CodeBlock wrap code={revealHidden(trust!.text)} />
      {decide.error && <Notice tone="error">{decide.error}</Notice>}
    </Dialog>
  )
}
