import { AppWindow, Code2, FileText } from 'lucide-react'
import type { ReactNode, RefObject } from 'react'
import { flushSync } from 'react-dom'
import { defineMessages, folderName } from '#sdk/ui'
import { appendText, type Draft } from './draft.ts'
import css from './invitation.module.css'
import { t } from './messages.ts'

const words = defineMessages({
  ownerHint: 'It works in “{{folder}}”. Give it a task, or ask it a question.',
  code: 'Code',
  explain: 'Explain this project',
  explainTask:
    'Explain this project to a newcomer: what it does, how it is laid out, how to run it, and which three files to read first.',
  bug: 'Hunt down a bug',
  bugTask:
    'Run this project’s tests and look through its latest changes. Show me the most serious bug that you find, with a test that proves it, and then fix it.',
  documents: 'Documents',
  digest: 'Summarise the files here',
  digestTask:
    'Read the documents in this folder and write a one-page Word summary: the main points, the figures and the open questions, each with its source.',
  slides: 'Make a slide deck',
  slidesTask: 'Make a deck of about six slides from the material in this folder. Show me the outline first.',
  cards: 'Cards',
  chart: 'Chart my data',
  chartTask:
    'Find the tables in this folder and draw the most telling one as an interactive chart in a card. If there are none, chart the folder’s files by type and size.',
  calculator: 'Build a loan calculator',
  calculatorTask:
    'Draw a card with a loan calculator: sliders for the amount, the rate and the years, the monthly payment, and a chart of what is left to repay.',
})

const GROUPS = [
  { title: 'code', icon: Code2, starters: ['explain', 'bug'] },
  { title: 'documents', icon: FileText, starters: ['digest', 'slides'] },
  { title: 'cards', icon: AppWindow, starters: ['chart', 'calculator'] },
] as const

interface InvitationProps {
  cwd: string
  /** The bot whose conversation this is. The starting points would not suit its role. */
  owner?: string
  draft: Draft
  input: RefObject<HTMLTextAreaElement | null>
}

/** What a new session shows. A starting point goes into the composer, to be changed or sent. */
export function Invitation({ cwd, owner, draft, input }: InvitationProps): ReactNode {
  function begin(task: string): void {
    const tasks = GROUPS.flatMap(({ starters }) => starters.map((starter) => words(`${starter}Task`)))
    flushSync(() => (tasks.includes(draft.getState().text) ? draft.setState({ text: task }) : appendText(draft, task)))
    input.current?.focus()
  }

  if (owner) {
    return (
      <div className={css.invitation}>
        <div className={css.content}>
          <h1>{owner}</h1>
          <p>{words('ownerHint', { folder: folderName(cwd) })}</p>
        </div>
      </div>
    )
  }
  return (
    <div className={css.invitation}>
      <div className={css.content}>
        <h1>{t('emptyTitle', { folder: folderName(cwd) })}</h1>
        <p>{t('emptyHint')}</p>
        <div className={css.groups}>
          {GROUPS.map(({ title, icon: Icon, starters }) => (
            <div key={title} className={css.group}>
              <h2>
                <Icon />
                {words(title)}
              </h2>
              {starters.map((starter) => (
                <button key={starter} type="button" onClick={() => begin(words(`${starter}Task`))}>
                  {words(starter)}
                </button>
              ))}
            </div>
          ))}
        </div>
      </div>
    </div>
  )
}
