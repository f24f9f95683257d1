import { ShieldOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { WorkspaceTrust } from '#sdk'
import {
  Badge,
  Button,
  type Closable,
  CodeBlock,
  Dialog,
  Muted,
  Notice,
  Row,
  Section,
  StatusItem,
  useAsyncAction,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'
import { useSettingsStatus } from './status.ts'

type FolderSettings = Extract<WorkspaceTrust, { hash: string }> & { cwd: string }

function useFolderSettings(): FolderSettings | undefined {
  const cwd = useWorkbench((state) => state.cwd)
  const trust = useSettingsStatus()?.trust
  return cwd && trust && trust.state !== 'nothing-to-trust' ? { ...trust, cwd } : undefined
}

/** Asks by itself, once for each content of the file. Closing it leaves the settings unapplied. */
export function TrustQuestion(): ReactNode {
  const settings = useFolderSettings()
  const [putOff, setPutOff] = useState<string>()
  const question = settings && `${settings.cwd}\n${settings.hash}`
  if (settings?.state !== 'undecided' || question === putOff) return null
  return <TrustDialog settings={settings} onClose={() => setPutOff(question)} />
}

export function TrustStatus(): ReactNode {
  const settings = useFolderSettings()
  const [reviewing, setReviewing] = useState(false)
  if (!settings) return null
  return (
    <>
      {settings.state !== 'trusted' && (
        <StatusItem onClick={() => setReviewing(true)}>
          <ShieldOff />
          {t('notApplied')}
        </StatusItem>
      )}
      {reviewing && <TrustDialog settings={settings} onClose={() => setReviewing(false)} />}
    </>
  )
}

export function TrustSection(): ReactNode {
  const settings = useFolderSettings()
  const [reviewing, setReviewing] = useState(false)
  if (!settings) return null
  return (
    <Section title={t('folder')}>
      <Row label={t('folderSettings')} description={settings.file}>
        <Badge tone={settings.state === 'trusted' ? 'success' : 'neutral'}>{t(settings.state)}</Badge>
        <Button onClick={() => setReviewing(true)}>{t('review')}</Button>
      </Row>
      {reviewing && <TrustDialog settings={settings} onClose={() => setReviewing(false)} />}
    </Section>
  )
}

function TrustDialog({ settings, onClose }: Closable & { settings: FolderSettings }): ReactNode {
  const { kernel } = useWindow()
  const decide = useAsyncAction(async (trusted: boolean) => {
    await kernel.call('settings.trust', { cwd: settings.cwd, hash: settings.hash, trusted })
    onClose()
  })
  const footer = (
    <>
      <Button onClick={() => void decide.run(false)}>{t('decline')}</Button>
      <Button variant="primary" onClick={() => void decide.run(true)}>
        {t('trust')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('trustTitle')} description={t('trustLead')} footer={footer} onClose={onClose}>
      <Muted>{settings.file}</Muted>
      <CodeBlock wrap code={settings.text.trimEnd()} language="yaml" />
      <Muted>{t('trustLimits')}</Muted>
      {decide.error && <Notice tone="error">{decide.error}</Notice>}
    </Dialog>
  )
}
