import { type ReactNode, useState } from 'react'
import type { SessionEvent } from '#sdk'
import { approvalWords, type Option, ScrollBox, SegmentedControl, useFeed } from '#sdk/ui'
import type { Row, RowKind } from './contract.ts'
import { t, titleOf } from './messages.ts'
import { Arguments, Blocks, Fields, Folded, Loaded, Messages, Part, Verbatim } from './parts.tsx'
import { RequestJson, RequestView } from './request-view.tsx'
import { StepView } from './step-view.tsx'
import css from './trajectory.module.css'

const VIEWS = ['row', 'step', 'request', 'json'] as const
type View = (typeof VIEWS)[number]

/** A row, and the step that it belongs to. */
export function Details({ row }: { row: Row }): ReactNode {
  const { sessionId, seq, kind, step } = row
  const key = `${sessionId}:${seq}:${kind}`
  const [chosen, setChosen] = useState<{ key: string; view: View }>()
  const offered = VIEWS.filter((view) => (view === 'row' ? kind !== 'step' : step !== undefined))
  // From step to step the choice stays, so that requests can be compared. Any other row opens on itself.
  const kept = chosen && (chosen.key === key || kind === 'step') && offered.find((each) => each === chosen.view)
  const view = kept || offered[0]
  const options = offered.map((value): Option<View> => ({
    value,
    label: t(value === kind ? 'overview' : `view.${value}`, { step: step ?? 0 }),
  }))
  const address = { sessionId, step: step ?? 0 }

  return (
    <>
      <div className={css.detailsHeader}>
        <h2 className={css.title}>{titleOf(row)}</h2>
        {offered.length > 1 && (
          <SegmentedControl
            size="sm"
            label={t('show')}
            value={view}
            options={options}
            onChange={(next) => setChosen({ key, view: next })}
          />
        )}
      </div>
      <ScrollBox key={`${key}:${view}`} className={css.detailsBody} label={titleOf(row)}>
        {view === 'row' && <RowEvents row={row} />}
        {view === 'step' && <StepView {...address} />}
        {view === 'request' && <RequestView {...address} />}
        {view === 'json' && <RequestJson {...address} />}
      </ScrollBox>
    </>
  )
}

function RowEvents({ row: { sessionId, seq, kind } }: { row: Row }): ReactNode {
  return (
    <Loaded state={useFeed('trajectory.events', { sessionId, seq })}>
      {(events) => (
        <>
          {events.map((event) => (
            <EventView key={event.seq} event={event} kind={kind} />
          ))}
          <Folded name={t('events')}>
            <Verbatim text={JSON.stringify(events, undefined, 2)} language="json" />
          </Folded>
        </>
      )}
    </Loaded>
  )
}

function EventView({ event: { type, data }, kind }: { event: SessionEvent; kind: RowKind }): ReactNode {
  switch (type) {
    case 'user/message':
      return <Blocks blocks={data.message.content} />
    case 'assistant/message':
      return data.message.content.map((block, index) => {
        const shown = kind === 'reasoning' ? block.type === 'reasoning' : block.type === 'text'
        return shown && 'text' in block && <Verbatim key={index} text={block.text} />
      })
    case 'request/header':
      return <Verbatim text={data.system} />
    case 'tool/call':
    case 'tool/code-dispatch':
      return (
        <Part title={t('arguments')}>
          <Arguments json={data.arguments} />
        </Part>
      )
    case 'tool/start':
      return (
        data.arguments && (
          <Part title={t('rewritten')}>
            <Fields value={data.arguments} />
          </Part>
        )
      )
    case 'tool/result':
    case 'tool/code-result':
      return (
        <Part title={t('result')}>
          <Blocks blocks={data.message.content} />
        </Part>
      )
    case 'approval/asked':
      return (
        <Part title={approvalWords(data.cause, { reason: data.reason })}>
          <Fields value={data.arguments} />
        </Part>
      )
    case 'approval/decided':
      return (
        <Part title={t('result')}>
          <div>{[t(`outcome.${data.outcome}`), ...(data.scope ? [approvalWords(data.scope)] : [])].join(' · ')}</div>
          {data.feedback && <Verbatim text={data.feedback} />}
        </Part>
      )
    case 'context/replace':
      return (
        <div>
          <Fields value={data.report ?? {}} />
          <Messages messages={data.spans.map(({ message }) => message)} />
        </div>
      )
    default:
      return (
        <div>
          <Fields value={data} />
        </div>
      )
  }
}
