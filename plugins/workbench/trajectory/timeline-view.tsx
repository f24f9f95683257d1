import type { ReactNode } from 'react'
import { formatDuration } from '#sdk/ui'
import { LANES, type Timeline } from './contract.ts'
import { t } from './messages.ts'
import css from './trajectory.module.css'

export function TimelineView({
  timeline,
  onPick,
}: {
  timeline: Timeline
  onPick(this: void, seq: number): void
}): ReactNode {
  const { bars, totals, durationMs } = timeline
  const share = (ms: number): string => `${(100 * ms) / Math.max(durationMs, 1)}%`
  return (
    <section className={css.timeline} aria-label={t('timeline')}>
      {LANES.map((lane) => {
        const own = bars.filter((bar) => bar.lane === lane)
        if (own.length === 0) return null
        return (
          <div key={lane} className={css.lane} data-lane={lane}>
            <span>{t(`lane.${lane}`)}</span>
            {/* A short cut for the pointer. The list has the same rows for the keyboard. */}
            <div className={css.track} aria-hidden>
              {own.map(({ seq, startMs, endMs }, index) => (
                <button
                  key={index}
                  type="button"
                  tabIndex={-1}
                  className={css.bar}
                  style={{ left: share(startMs), width: share(endMs - startMs) }}
                  aria-label={t(`lane.${lane}`)}
                  title={formatDuration(endMs - startMs)}
                  onClick={() => onPick(seq)}
                />
              ))}
            </div>
            <span className={css.figure}>{formatDuration(totals[lane])}</span>
          </div>
        )
      })}
    </section>
  )
}
