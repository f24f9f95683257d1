// The small pieces that the details are made of.
import { Fragment, type ReactNode } from 'react'
import { type ContentBlock, type Message, textOf, toolCallsOf } from '#sdk'
import { AttachmentImage, Code, CodeBlock, Disclosure, type FeedState, LoadState, Muted, Stack } from '#sdk/ui'
import { parseJson } from '#sdk/shared/json'
import { t } from './messages.ts'
import css from './trajectory.module.css'

const TEXT_HEIGHT_PX = 360
const PREVIEW_CHARS = 200

export function Loaded<Value>({
  state: { value, error },
  children,
}: {
  state: FeedState<Value>
  children(this: void, value: Value): ReactNode
}): ReactNode {
  return error || value === undefined ? <LoadState error={error} /> : children(value)
}

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Stack gap={1}>
      <h3 className={css.heading}>{title}</h3>
      {children}
    </Stack>
  )
}

export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className={css.facts}>
      {facts.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  )
}

/** Data of any shape, as names and values. */
export function Fields({ value }: { value: unknown }): ReactNode {
  if (typeof value !== 'object' || value === null) return String(value)
  return (
    <Facts
      facts={Object.entries(value)
        .filter(([, inner]) => inner !== undefined)
        .map(([name, inner]) => [name, <Fields key={name} value={inner} />])}
    />
  )
}

export function Arguments({ json }: { json: string }): ReactNode {
  const value = parseJson(json)
  return value === undefined ? <Verbatim text={json} /> : <Fields value={value} />
}

/** Exactly as the model read or wrote it, so not as Markdown. */
export function Verbatim({ text, language }: { text: string; language?: string }): ReactNode {
  return <CodeBlock wrap code={text} language={language} maxHeight={TEXT_HEIGHT_PX} />
}

export function Folded({ name, note, children }: { name: string; note?: string; children: ReactNode }): ReactNode {
  const summary = (
    <>
      <span className={css.name}>{name}</span>
      <span className={css.text}>{note}</span>
    </>
  )
  return <Disclosure summary={summary}>{children}</Disclosure>
}

export function Blocks({ blocks }: { blocks: readonly ContentBlock[] }): ReactNode {
  return (
    <Stack gap={2}>
      {blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </Stack>
  )
}

function Block({ block }: { block: ContentBlock }): ReactNode {
  switch (block.type) {
    case 'text':
      return <Verbatim text={block.text} />
    case 'reasoning':
      return (
        <>
          <Muted>{t('kind.reasoning')}</Muted>
          <Verbatim text={block.text} />
        </>
      )
    case 'image':
      return (
        <div>
          <AttachmentImage attachment={block.attachment} />
        </div>
      )
    case 'tool-result':
      return <Blocks blocks={block.content} />
    case 'tool-call':
      return (
        <div>
          <Code>{block.name}</Code>
          <Arguments json={block.arguments} />
        </div>
      )
  }
}

function speakerOf({ source }: Message): string {
  if (source.kind === 'plugin') return t('kind.note', { name: source.plugin })
  return t(source.kind === 'tool' ? 'toolResult' : `part.${source.kind}`)
}

export function Messages({ messages }: { messages: Message[] }): ReactNode {
  return messages.map((message) => {
    const calls = toolCallsOf(message).map(({ name }) => name)
    const preview = textOf(message.content).slice(0, PREVIEW_CHARS) || calls.join(', ')
    return (
      <Folded key={message.id} name={speakerOf(message)} note={preview}>
        <Blocks blocks={message.content} />
      </Folded>
    )
  })
}
