import { ChevronRight, Wrench } from 'lucide-react'
import { Fragment, type ReactNode, use } from 'react'
import { type Json } from '#sdk'
import {
  Badge,
  CallOutput,
  type CallView,
  ErrorBoundary,
  formatDuration,
  ScrollBox,
  Spinner,
  Stack,
  useSlot,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './rows.module.css'
import { objectOf, opensByItself, toolViewOf, verbOf } from './tool-views.ts'

let yaml: Promise<typeof import('yaml')> | undefined

const STATE_TONES = {
  pending: 'neutral',
  asking: 'info',
  failed: 'error',
  denied: 'warning',
  interrupted: 'neutral',
} as const

export interface Folding {
  open?: boolean
  onOpenChange(this: void, open: boolean): void
}

/** A tool call as one quiet line, which opens into the tool's own view. */
export function CallLine({ call, open, onOpenChange }: { call: CallView } & Folding): ReactNode {
  const tool = toolViewOf(useSlot('toolView'), call)
  const Icon = tool?.icon ?? Wrench
  const View = tool?.view ?? PlainCall
  const object = objectOf(tool, call)
  const expanded = open ?? opensByItself(tool, call)
  const outcome = (
    <>
      <CallState state={call.state} />
      {call.durationMs !== undefined && formatDuration(call.durationMs)}
    </>
  )
  return (
    <>
      <button type="button" className={css.call} aria-expanded={expanded} onClick={() => onOpenChange(!expanded)}>
        <Icon />
        <span className={css.verb}>{verbOf(tool, call)}</span> <span className={css.object}>{object}</span>
        <ChevronRight className={css.chevron} />
        <span className={css.outcome}>
          {tool?.outcome ? <tool.outcome call={call}>{outcome}</tool.outcome> : outcome}
        </span>
      </button>
      {expanded && (
        <div className={css.details}>
          <ErrorBoundary name={call.name}>
            <View call={call} />
          </ErrorBoundary>
        </div>
      )}
    </>
  )
}

function CallState({ state }: Pick<CallView, 'state'>): ReactNode {
  if (state === 'done') return null
  return state === 'running' ? <Spinner label={t('running')} /> : <Badge tone={STATE_TONES[state]}>{t(state)}</Badge>
}

function Value({ value }: { value: Json | undefined }): string {
  return typeof value === 'object'
    ? use((yaml ??= import('yaml')))
        .stringify(value)
        .trimEnd()
    : String(value)
}

/** For a tool without a view of its own: its arguments, then what came of them. */
function PlainCall({ call }: { call: CallView }): ReactNode {
  const { name, args } = call
  return (
    <Stack gap={2}>
      {Object.keys(args).length > 0 && (
        <ScrollBox className={css.arguments} label={name}>
          <dl>
            {Object.entries(args).map(([key, value]) => (
              <Fragment key={key}>
                <dt>{key}</dt>
                <dd>
                  <Value value={value} />
                </dd>
              </Fragment>
            ))}
          </dl>
        </ScrollBox>
      )}
      <CallOutput call={call} />
    </Stack>
  )
}
