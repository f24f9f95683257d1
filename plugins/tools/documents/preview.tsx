import { type ReactNode, useState } from 'react'
import type { BridleError, DocumentText, Passage } from '#sdk'
import { Badge, Button, EmptyState, type FilePreviewProps, Notice, Select, Spinner, useCall } from '#sdk/ui'
import { areaOf, columnName } from './addresses.ts'
import { t } from './messages.ts'
import css from './preview.module.css'

const NOTES = [
  'speaker notes',
  'hidden slide',
  'text box',
  'footnote',
  'endnote',
  'comment',
  'header',
  'footer',
] as const
const FAILURES = ['DOCUMENT_ENCRYPTED', 'DOCUMENT_SCANNED', 'DOCUMENT_TOO_LARGE'] as const

interface Place {
  cwd: string
  path: string
}

export function DocumentPreview({ cwd, path }: FilePreviewProps): ReactNode {
  const { value, error } = useCall('documents.read', { cwd, path })
  const [chosen, setChosen] = useState<string>()
  if (!value) return <Waiting error={error} />
  const { sheets, passages } = value
  const sheet = sheets && (chosen ?? passages[0]?.row?.table ?? sheets[0])
  return (
    <div className={css.preview}>
      <div className={css.bar}>
        {sheets && (
          <Select
            label={t('sheet')}
            value={sheet}
            options={sheets.map((each) => ({ value: each, label: each }))}
            onChange={setChosen}
          />
        )}
        <span>{t('textOnly')}</span>
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it. */}
      <article className={css.content} data-format={value.format} tabIndex={0} aria-label={path}>
        {sheet ? (
          <Part key={sheet} cwd={cwd} path={path} part={sheet} />
        ) : (
          <Passages cwd={cwd} path={path} document={value} />
        )}
      </article>
    </div>
  )
}

function Waiting({ error }: { error?: BridleError }): ReactNode {
  if (!error) return <Spinner />
  return (
    <Notice tone="error" title={t(FAILURES.find((code) => code === error.code) ?? 'failed')}>
      {error.message}
    </Notice>
  )
}

function Part({ part, ...place }: Place & { part: string }): ReactNode {
  const { value, error } = useCall('documents.read', { ...place, part })
  return value ? <Passages {...place} document={value} /> : <Waiting error={error} />
}

function Passages({ document: { format, passages, next }, ...place }: Place & { document: DocumentText }): ReactNode {
  const [goesOn, setGoesOn] = useState(false)
  if (passages.length === 0) return <EmptyState title={t('empty')} />
  return (
    <>
      {format === 'xlsx' && <Grid rows={passages} />}
      {format === 'docx' && <Prose passages={passages} />}
      {format === 'pptx' &&
        runsOf(passages, (passage) => passage.place).map((slide) => (
          <section key={slide[0]!.place} className={css.slide}>
            <small>{t('slide', { number: slide[0]!.place.replace('slide ', '') })}</small>
            <Prose passages={slide} />
          </section>
        ))}
      {next &&
        (goesOn ? <Part {...place} part={next} /> : <Button onClick={() => setGoesOn(true)}>{t('more')}</Button>)}
    </>
  )
}

/** Neighbours with the same key go together. One without a key stands alone. */
function runsOf(passages: Passage[], keyOf: (passage: Passage) => string | undefined): Passage[][] {
  const runs: Passage[][] = []
  for (const passage of passages) {
    const run = runs.at(-1)
    if (run && keyOf(passage) && keyOf(run[0]!) === keyOf(passage)) run.push(passage)
    else runs.push([passage])
  }
  return runs
}

function Prose({ passages }: { passages: Passage[] }): ReactNode {
  return runsOf(passages, ({ row }) => row?.table).map((run, index) => {
    const { text, level, item, note, row } = run[0]!
    if (row)
      return (
        <table key={index}>
          <tbody>
            {run.map((passage, number) => (
              <tr key={number}>
                {passage.row!.cells.map((cell, column) => (
                  <td key={column}>{cell.text}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )
    const Tag = level ? (['h1', 'h2', 'h3'] as const)[Math.min(level, 3) - 1]! : 'p'
    const label = NOTES.find((each) => each === note)
    return (
      <Tag
        key={index}
        className={item ? css.item : undefined}
        style={item ? { marginLeft: `${item * 1.5}em` } : undefined}
      >
        {label && <Badge>{t(label)}</Badge>} {text}
      </Tag>
    )
  })
}

function Grid({ rows }: { rows: Passage[] }): ReactNode {
  const areas = rows.map(({ place }) => areaOf(place.slice(place.lastIndexOf('!') + 1))!)
  const { left } = areas[0]!
  const columns = Array.from({ length: Math.max(...areas.map(({ right }) => right)) - left + 1 }, (_, index) =>
    columnName(left + index),
  )
  return (
    <table>
      <thead>
        <tr>
          <th>#</th>
          {columns.map((column) => (
            <th key={column} scope="col">
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ place, row }, index) => (
          <tr key={place}>
            <th scope="row">{areas[index]!.top}</th>
            {columns.map((column, at) => {
              const { text, value, formula } = row!.cells[at] ?? {}
              return (
                <td
                  key={column}
                  className={value === undefined ? undefined : css.number}
                  title={formula && `=${formula}`}
                >
                  {text}
                </td>
              )
            })}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
