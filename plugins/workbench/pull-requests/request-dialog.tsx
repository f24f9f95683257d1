import { ExternalLink } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { MAX_COMMIT_MESSAGE_CHARS } from '#sdk'
import {
  Button,
  Checkbox,
  type Closable,
  Code,
  CopyButton,
  Dialog,
  Field,
  Form,
  Notice,
  Select,
  Stack,
  TextField,
  useAsyncAction,
  useRequest,
  useWindow,
} from '#sdk/ui'
import type { Created } from './gh.ts'
import { comparePage, HOST_KINDS, type HostKind } from './hosts.ts'
import { t } from './messages.ts'
import type { Proposal } from './proposal.ts'

export function RequestDialog({ cwd, proposal, onClose }: Closable & { cwd: string; proposal: Proposal }): ReactNode {
  const { kernel } = useWindow()
  const request = useRequest()
  const { branch, parent, project } = proposal
  const [kind, setKind] = useState(proposal.kind)
  const [fields, setFields] = useState({
    base: proposal.base,
    title: proposal.title,
    body: proposal.body,
    draft: false,
  })
  const [created, setCreated] = useState<Created>()
  const change = (changes: Partial<typeof fields>): void => setFields({ ...fields, ...changes })
  const base = fields.base.trim()
  const create = useAsyncAction(async () =>
    setCreated(await kernel.call('pullRequests.create', { cwd, branch, ...fields, base })),
  )

  function browse(url: string): void {
    window.open(url, '_blank', 'noreferrer')
    onClose()
  }

  function cancel(): void {
    if (create.pending) request('git.stop', { cwd, task: 'pullRequest' })
    onClose()
  }

  if (created) {
    const open = (
      <Button variant="primary" icon={ExternalLink} onClick={() => browse(created.url)}>
        {t('open')}
      </Button>
    )
    return (
      <Dialog key="created" title={t(created.existed ? 'existed' : 'created')} footer={open} onClose={onClose}>
        <Stack direction="row" gap={1}>
          <Code>{created.url}</Code>
          <CopyButton text={created.url} />
        </Stack>
      </Dialog>
    )
  }

  const same = base === branch && !parent
  const page = kind && base && !same ? comparePage(kind, { ...proposal, base }) : undefined
  const withGh = proposal.hasGh && kind === 'GitHub'
  const ready = Boolean(page && fields.title.trim())
  const submit = (): unknown => (withGh ? ready && !create.pending && create.run() : page && browse(page))
  const footer = (
    <>
      <Button onClick={cancel}>{t('cancel')}</Button>
      <Button
        variant={withGh ? 'secondary' : 'primary'}
        icon={ExternalLink}
        disabled={!page}
        title={page}
        onClick={() => browse(page!)}
      >
        {t('browser')}
      </Button>
      {withGh && (
        <Button variant="primary" disabled={!ready} pending={create.pending} onClick={submit}>
          {t('confirm')}
        </Button>
      )}
    </>
  )
  const { origin, path } = parent ?? project
  return (
    <Dialog
      title={t('create')}
      description={t('from', { branch, project: `${new URL(origin).host}/${path}` })}
      footer={footer}
      onClose={cancel}
    >
      <Form onSubmit={submit}>
        {!proposal.kind && (
          <Field label={t('kind')}>
            <Select<HostKind>
              value={kind}
              placeholder={t('choose')}
              options={HOST_KINDS.map((value) => ({ value, label: value }))}
              onChange={setKind}
            />
          </Field>
        )}
        {withGh && (
          <>
            <TextField
              label={t('title')}
              maxLength={256}
              value={fields.title}
              onChange={(title) => change({ title })}
            />
            <TextField
              label={t('body')}
              rows={5}
              maxLength={MAX_COMMIT_MESSAGE_CHARS}
              value={fields.body}
              onChange={(body) => change({ body })}
            />
          </>
        )}
        <TextField
          label={t('base')}
          error={same ? t('sameBranch') : undefined}
          value={fields.base}
          onChange={(typed) => change({ base: typed })}
        />
        {withGh && <Checkbox label={t('draft')} checked={fields.draft} onChange={(draft) => change({ draft })} />}
        {create.error && <Notice tone="error">{create.error}</Notice>}
      </Form>
    </Dialog>
  )
}
