import { FolderSearch, Search } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, defineMessages, Muted, Output, outputOf, ScrollBox, Stack } from '#sdk/ui'
import css from './matches.module.css'

export const name = 'search'
export const inject = ['slots']

const t = defineMessages({
  glob: 'Find files',
  grep: 'Search',
  searched_one: 'Searched once',
  searched_other: 'Searched {{count}} times',
  listed_one: 'Looked for files once',
  listed_other: 'Looked for files {{count}} times',
  none: 'Nothing found',
  results_one: '{{count}} result',
  results_other: '{{count}} results',
  firstResults: 'The first {{count}} results',
})

export function apply(ctx: Context): void {
  const object = ({ args }: CallView): string =>
    [args.pattern, args.path, args.include].filter((each) => typeof each === 'string' && each).join(' · ')
  ctx.slots.add('toolView', {
    id: 'glob',
    icon: FolderSearch,
    verb: () => t('glob'),
    object,
    tally: ({ length: count }) => t('listed', { count }),
    view: Results,
  })
  ctx.slots.add('toolView', {
    id: 'grep',
    icon: Search,
    verb: () => t('grep'),
    object,
    tally: ({ length: count }) => t('searched', { count }),
    view: Results,
  })
}

function Results({ call: { name: tool, args, result } }: { call: CallView }): ReactNode {
  if (!result) return null
  const text = outputOf({ result })
  const count = result.meta?.count
  if (typeof count !== 'number') return <Output text={text} follow={false} />
  if (count === 0) return <Muted>{t('none')}</Muted>
  const rows = text.split('\n').slice(0, Number(result.meta?.rows ?? count))
  const showsLines = tool === 'grep' && (args.output_mode ?? 'content') === 'content'
  const summary = t(result.meta?.more ? 'firstResults' : 'results', { count })
  return (
    <Stack gap={1}>
      {showsLines ? <Matches rows={rows} label={summary} /> : <Output text={rows.join('\n')} follow={false} />}
      <Muted>{summary}</Muted>
    </Stack>
  )
}

function Matches({ rows, label }: { rows: string[]; label: string }): ReactNode {
  const matches = rows.map((row) => /^(.*?):(\d+)[:-](.*)$/s.exec(row)?.slice(1) ?? ['', '', row])
  return (
    <ScrollBox className={css.matches} label={label}>
      {matches.map(([path, line, text], index) => (
        <Fragment key={index}>
          {path !== matches[index - 1]?.[0] && <div className={css.file}>{path}</div>}
          <span className={css.line}>{line}</span>
          <span className={css.text}>{text?.trim()}</span>
        </Fragment>
      ))}
    </ScrollBox>
  )
}
