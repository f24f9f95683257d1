import { ExternalLink, Plug, Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  Badge,
  Button,
  ConfirmDialog,
  Disclosure,
  EmptyState,
  Muted,
  Notice,
  Output,
  revealHidden,
  Section,
  Spinner,
  Stack,
  Switch,
  translate,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { AccessDialog } from './access-fields.tsx'
import { AddDialog } from './add-dialog.tsx'
import type { ServerRef, ServerView } from './contract.ts'
import css from './mcp.module.css'
import { t } from './messages.ts'

const TONES = {
  off: 'neutral',
  connecting: 'info',
  connected: 'success',
  'needs-sign-in': 'warning',
  failed: 'error',
} as const

export function SettingsPage(): ReactNode {
  const { value: servers, error } = useFeed('mcp.servers', { cwd: useWorkbench(({ cwd }) => cwd) })
  const [adding, setAdding] = useState(false)
  const add = { label: t('add'), size: 'md', icon: Plus, onClick: () => setAdding(true) } as const
  return (
    <Section title={t('servers')} description={t('hint')} button={add}>
      {error && <Notice tone="error">{error.message}</Notice>}
      {!servers && !error && <Spinner label={t('loading')} />}
      {servers?.length === 0 && <EmptyState icon={Plug} title={t('none')} description={t('noneHint')} />}
      {servers?.map((server) => (
        <ServerCard key={`${server.root}/${server.name}`} server={server} />
      ))}
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Section>
  )
}

function ServerCard({ server }: { server: ServerView }): ReactNode {
  const { kernel } = useWindow()
  const { name, root, state, tools, prompts, resources } = server
  const ref = { name, root }
  const isOwn = root === undefined && !server.plugin
  const [dialog, setDialog] = useState<'access' | 'remove'>()
  const [editedText, setEditedText] = useState<string>()
  const [signInPage, setSignInPage] = useState<string>()
  if (signInPage && state !== 'needs-sign-in') setSignInPage(undefined)
  const act = useAsyncAction((action: () => unknown) => action())
  const button = (label: Parameters<typeof t>[0], action: () => unknown): ReactNode => (
    <Button size="sm" variant={label === 'signIn' ? 'primary' : undefined} onClick={() => void act.run(action)}>
      {t(label)}
    </Button>
  )
  const open = (page: string): void => void window.open(page, '_blank', 'noreferrer')

  async function signIn(): Promise<void> {
    const page = await kernel.call('mcp.signIn', ref)
    setSignInPage(page)
    open(page)
  }

  return (
    <Stack gap={2} className={css.server} role="group" aria-label={name}>
      <Stack direction="row" gap={2}>
        <span className={css.name}>{name}</span>
        <Badge tone={TONES[state]}>{t(state)}</Badge>
        {server.local && <Badge>{t(server.access ? 'place.sandboxed' : 'place.trusted')}</Badge>}
        {isOwn ? (
          <span className={css.end}>
            <Switch
              label={t('use', { name })}
              checked={state !== 'off'}
              onChange={(on) => void act.run(() => kernel.call('mcp.enable', { name, on }))}
            />
          </span>
        ) : (
          <Badge>{server.plugin ?? t('ofWorkspace')}</Badge>
        )}
      </Stack>
      <div className={css.exact}>
        <Muted>{revealHidden(server.target)}</Muted>
      </div>
      {state === 'failed' && (
        <Notice tone="error">
          <div className={css.exact}>{translate(server.fault)}</div>
        </Notice>
      )}
      {signInPage && (
        <Notice button={{ label: t('openPage'), icon: ExternalLink, onClick: () => open(signInPage) }}>
          {t('signInHint')}
        </Notice>
      )}
      {state === 'connected' && (
        <Disclosure summary={t('counts', { tools: tools.length, prompts, resources })}>
          <Output text={tools.join('\n')} follow={false} />
        </Disclosure>
      )}
      <Disclosure summary={t('log')}>
        <Log {...ref} />
      </Disclosure>
      {act.error && <Notice tone="error">{act.error}</Notice>}
      <Stack direction="row" gap={2} wrap>
        {state === 'needs-sign-in' && button('signIn', signIn)}
        {state !== 'off' && button('reconnect', () => kernel.call('mcp.reconnect', ref))}
        {server.signedIn && button('signOut', () => kernel.call('mcp.signOut', ref))}
        {isOwn && button('edit', async () => setEditedText(await kernel.call('mcp.text', { name })))}
        {server.local && button('access', () => setDialog('access'))}
        {isOwn && button('remove', () => setDialog('remove'))}
      </Stack>
      {editedText !== undefined && (
        <AddDialog edited={{ ...server, text: editedText }} onClose={() => setEditedText(undefined)} />
      )}
      {dialog === 'access' && <AccessDialog server={server} onClose={() => setDialog(undefined)} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          danger
          title={t('removeTitle', { name })}
          description={t('removeHint')}
          confirmLabel={t('remove')}
          onConfirm={() => kernel.call('mcp.remove', { name })}
          onClose={() => setDialog(undefined)}
        />
      )}
    </Stack>
  )
}

function Log(ref: ServerRef): ReactNode {
  const { value, error } = useFeed('mcp.log', ref)
  return value ? <Output text={value} /> : <Muted>{translate(error?.message) ?? (value === '' && t('emptyLog'))}</Muted>
}
