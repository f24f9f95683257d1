import type { ReactNode } from 'react'
import { type Json, type JsonObject } from '#sdk'
import {
  Badge,
  Button,
  CallOutput,
  type CallView,
  Code,
  CodeBlock,
  contributionHeading,
  Disclosure,
  groupedBy,
  Muted,
  Notice,
  Output,
  outputOf,
  PluginStateBadge,
  revealHidden,
  Stack,
  translate,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Report } from './report.ts'

const SOURCE_HEIGHT = 360
/** A trial has shorter words for these kinds than the inspector. */
const HEADINGS: Record<string, string> = {
  section: 'prompt section',
  context: 'prompt context',
  variable: 'prompt variable',
  adapter: 'model adapter',
}

type Props = { call: CallView }

/** The model's arguments are unchecked. */
export function wordsIn(value: Json | undefined): string[] {
  return [value].flat().flatMap((each) => (typeof each === 'string' ? revealHidden(each) : []))
}

export function reportOf({ result }: CallView): Report | undefined {
  return result?.meta?.report as Report | undefined
}

function Source({ path, code }: { path: string; code: string }): ReactNode {
  return <CodeBlock code={code} language={path.split('.').at(-1)} maxHeight={SOURCE_HEIGHT} />
}

export function ReadFile({ call }: Props): ReactNode {
  if (call.result?.isError !== false) return <CallOutput call={call} />
  return <Source path={wordsIn(call.args.path).join()} code={outputOf(call)} />
}

export function WrittenFiles({ call }: Props): ReactNode {
  const files = [call.args.files].flat().map((file) => Object(file) as JsonObject)
  const removed = wordsIn(call.args.remove)
  return (
    <Stack gap={2}>
      {call.result?.isError && <CallOutput call={call} />}
      {files.map(
        ({ path, content }, index) =>
          typeof path === 'string' &&
          typeof content === 'string' && (
            <Stack key={index} gap={1}>
              <Muted>{revealHidden(path)}</Muted>
              <Source path={path} code={content} />
            </Stack>
          ),
      )}
      <Names label={t('removed')} names={removed} />
    </Stack>
  )
}

function Names({ label, names }: { label: string; names: string[] }): ReactNode {
  if (names.length === 0) return null
  return (
    <Stack direction="row" gap={2} wrap>
      <Muted>{label}</Muted>
      {names.map((name, index) => (
        <Code key={index}>{name}</Code>
      ))}
    </Stack>
  )
}

/** Each is a kind and perhaps a name, as in `tool greet` or `prompt section notes/rules`. */
function Registrations({ registrations }: { registrations: string[] }): ReactNode {
  const parts = registrations.map((each) => each.replace(/^(prompt|model) /, '').split(' '))
  return groupedBy(parts, ([kind]) => kind!).map(([kind, items]) => (
    <Names
      key={kind}
      label={kind === 'listener' ? t('listeners') : contributionHeading(HEADINGS[kind] ?? kind)}
      names={items.map((words) => words.slice(1).join(' ') || kind)}
    />
  ))
}

export function Trial({ call }: Props): ReactNode {
  const report = reportOf(call)
  if (report?.kind !== 'trial') return <CallOutput call={call} />
  const { state, detail, registrations, calls, log } = report
  return (
    <Stack gap={2}>
      <Stack direction="row" gap={2} wrap>
        {state === 'active' ? <Badge tone="success">{t('loads')}</Badge> : <PluginStateBadge state={state} />}
        <Muted>{t('trialHint')}</Muted>
      </Stack>
      {detail && <Output text={translate(detail)} follow={false} />}
      <Registrations registrations={registrations} />
      {calls.map(({ tool, input, output, isError }, index) => (
        <Stack key={index} gap={1}>
          <Stack direction="row" gap={2} wrap>
            <Badge tone={isError ? 'error' : 'neutral'}>{t(isError ? 'failed' : 'returned')}</Badge>
            <Code>{`${tool}(${input})`}</Code>
          </Stack>
          <Output text={output} follow={false} />
        </Stack>
      ))}
      {log && (
        <Disclosure summary={t('log')}>
          <Output text={log} />
        </Disclosure>
      )}
    </Stack>
  )
}

export function Consent({ call }: Props): ReactNode {
  const { workbench } = useWindow()
  const report = reportOf(call)
  if (call.state === 'running') return <Notice>{t('waiting')}</Notice>
  if (!report || report.kind === 'trial') return <CallOutput call={call} />
  if (report.kind !== 'loaded')
    return (
      <Stack gap={2}>
        <Muted>{t(report.kind)}</Muted>
        {report.kind === 'unasked' && report.command && <CodeBlock code={report.command} language="sh" wrap />}
      </Stack>
    )
  return (
    <Stack gap={2}>
      <Stack direction="row" gap={2} wrap>
        <PluginStateBadge state={report.state} />
        <span>{t('version', { version: report.version })}</span>
        <Button size="sm" onClick={() => workbench.show('sidebar', 'plugins')}>
          {t('manage')}
        </Button>
      </Stack>
      {report.detail && <Output text={translate(report.detail)} follow={false} />}
      <Registrations registrations={report.registrations} />
    </Stack>
  )
}
