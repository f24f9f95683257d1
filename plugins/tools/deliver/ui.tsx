import { FileText, PackageCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import {
  Badge,
  Button,
  CallOutput,
  type CallView,
  Code,
  Disclosure,
  FileLink,
  Muted,
  Notice,
  Output,
  Stack,
  translate,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import css from './delivery.module.css'
import { t } from './messages.ts'
import type { Check, DeliveredFile, Report } from './report.ts'

export const name = 'deliver'
export const inject = ['slots']

const KINDS = ['section', 'figure', 'quotation', 'total', 'derived', 'charts', 'pictures'] as const

const reportOf = ({ result }: CallView): Report | undefined => result?.meta?.report as Report | undefined

function verdictOf(report: Report | undefined): string {
  if (!report) return ''
  if (!report.passed) return t('failed')
  return report.uncitedCount > 0 ? t('partly', { count: report.uncitedCount }) : t('passed')
}

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: name,
    icon: PackageCheck,
    verb: () => t('deliver'),
    object: (call) => verdictOf(reportOf(call)),
    view: Delivery,
    prominent: true,
    expanded: (call) => reportOf(call)?.passed === true,
  })
}

function Delivery({ call }: { call: CallView }): ReactNode {
  const report = reportOf(call)
  if (!report) return <CallOutput call={call} />
  const { files, checks, uncited, uncitedCount, gaps } = report
  const good = checks.filter(({ fault }) => !fault)
  const countOf = (kind: Check['kind']): number =>
    good.reduce((sum, check) => sum + (check.kind === kind ? (check.count ?? 1) : 0), 0)
  const counts = KINDS.map((kind) => [kind, countOf(kind)] as const).filter(([, count]) => count > 0)
  const summary = [
    t('opened', { count: files.filter(({ version }) => version).length }),
    ...counts.map(([kind, count]) => t(kind, { count })),
  ].join(' · ')
  const sources = [...new Set(good.flatMap(({ source }) => source?.path ?? []))]

  return (
    <section className={css.card} aria-label={t('delivery')}>
      {files.map((file, index) => (
        <DeliveredRow key={index} file={file} />
      ))}
      {good.length < checks.length && (
        <Notice tone="error" title={t('faults')}>
          <Checks checks={checks.filter(({ fault }) => fault)} />
        </Notice>
      )}
      <Disclosure summary={`${t('checked')}: ${summary}`}>
        <Checks checks={good.filter(({ count }) => count === undefined)} />
      </Disclosure>
      {uncitedCount > 0 && (
        <Notice tone="warning" title={t('uncited', { count: uncitedCount })}>
          <ul className={css.list}>
            {uncited.map(({ figure, context, place, reason }, index) => (
              <li key={index}>
                <b>{figure}</b> · {context} ({place})
                <div>
                  <Muted>{translate(reason) ?? t('noSource')}</Muted>
                </div>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {gaps.length > 0 && (
        <Notice title={t('gaps')}>
          <ul className={css.list}>
            {gaps.map((gap, index) => (
              <li key={index}>{gap}</li>
            ))}
          </ul>
        </Notice>
      )}
      {sources.length > 0 && (
        <Stack direction="row" gap={2} align="baseline" wrap>
          <Muted>{t('sources')}</Muted>
          {sources.map((path) => (
            <Source key={path} path={path} />
          ))}
        </Stack>
      )}
      <Muted>{t('limits')}</Muted>
    </section>
  )
}

function Source({ path }: { path: string }): ReactNode {
  return (
    <FileLink text={/[\\/]/.test(path) ? path : `./${path}`}>
      <Code>{path}</Code>
    </FileLink>
  )
}

function DeliveredRow({ file: { path, version, preview, fault } }: { file: DeliveredFile }): ReactNode {
  const { actions } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const now = useFeed('files.version', cwd && version ? { cwd, path } : undefined).value
  return (
    <Stack gap={1}>
      <Stack direction="row" gap={2} align="center">
        <FileText />
        <b className={css.name}>{path}</b>
        {now !== undefined && now !== version && <Badge tone="warning">{t('changed')}</Badge>}
        {version && (
          <Button size="sm" onClick={() => actions.run('file.open', { path })}>
            {t('open')}
          </Button>
        )}
      </Stack>
      {fault && <Notice tone="error">{fault}</Notice>}
      {preview && (
        <Disclosure summary={t('preview')}>
          <Output text={preview} follow={false} />
        </Disclosure>
      )}
    </Stack>
  )
}

function Checks({ checks }: { checks: Check[] }): ReactNode {
  return (
    <ul className={css.list}>
      {checks.map(({ subject, source, evidence, unit, rounded, unsigned, fault }, index) => (
        <li key={index}>
          {subject} {unit && <Badge>{t('sourceUnit', { unit })}</Badge>} {rounded && <Badge>{t('rounded')}</Badge>}{' '}
          {unsigned && <Badge>{t('unsigned')}</Badge>}
          <div>
            <Muted>
              {[source && `${source.path}, ${source.place}`, translate(fault) ?? evidence].filter(Boolean).join(': ')}
            </Muted>
          </div>
        </li>
      ))}
    </ul>
  )
}
