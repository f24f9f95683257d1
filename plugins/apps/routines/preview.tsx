import { type ReactNode, useState } from 'react'
import { describeTime, describeTiming } from './describe.ts'
import { t } from './messages.ts'
import type { Timing } from './routine.ts'
import css from './routines.module.css'
import { upcoming } from './schedule.ts'

const SHOWN_RUNS = 3

/** A timing in plain words, with its next runs. Without an anchor, an interval counts from now. */
export function Preview({ timing, anchor }: { timing: Timing; anchor?: number }): ReactNode {
  const [now] = useState(Date.now)
  return (
    <div className={css.preview} aria-live="polite">
      <div className={css.words}>{describeTiming(timing)}</div>
      <ul className={css.times} aria-label={t('nextRuns')}>
        {upcoming(timing, anchor ?? now, now, SHOWN_RUNS).map((time, index) => {
          const shown = describeTime(time, timing.timeZone)
          return <li key={time}>{index === 0 ? t('next', { time: shown }) : shown}</li>
        })}
      </ul>
    </div>
  )
}
