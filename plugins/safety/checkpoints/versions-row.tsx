import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FileVersion, SessionEventMap } from '#sdk'
import { Button, Disclosure, formatTime, Muted, Stack, useAsyncAction } from '#sdk/ui'
import css from './checkpoints.module.css'
import { t } from './messages.ts'
import { Paged } from './paged.tsx'
import { StateDiff } from './state-diff.tsx'

const VERSIONS_AT_FIRST = 6

type Restore = (version: FileVersion) => Promise<void>

/** The versions of files that existed only while a command ran, in one folded line. */
export function VersionsRow({
  versions,
  leftOut,
  restore,
}: SessionEventMap['checkpoint/versions'] & { restore: Restore }): ReactNode {
  const [path, ...others] = new Set(versions.map((version) => version.path))
  const summary = t(others.length > 0 ? 'versionsOfMore' : 'versions', { path: path!, count: others.length })
  return (
    <Disclosure summary={summary}>
      <Stack gap={0} className={css.gaps}>
        <Muted>{t('versionsHint')}</Muted>
        <Paged
          items={versions}
          first={VERSIONS_AT_FIRST}
          draw={(version) => <Line key={version.path + version.state.blob} version={version} restore={restore} />}
        />
        {leftOut > 0 && <Muted>{t('versionsLeftOut', { count: leftOut })}</Muted>}
      </Stack>
    </Disclosure>
  )
}

function Line({ version, restore }: { version: FileVersion; restore: Restore }): ReactNode {
  const restoring = useAsyncAction(() => restore(version))
  const summary = (
    <>
      <span className={css.path}>{version.path}</span> <span className={css.remark}>{formatTime(version.time)}</span>
    </>
  )
  return (
    <Disclosure summary={summary}>
      <Stack gap={1} className={css.details}>
        <div>
          <Button size="sm" icon={History} pending={restoring.pending} onClick={() => void restoring.run()}>
            {t('restoreVersion')}
          </Button>
        </div>
        <StateDiff after={version.state} />
      </Stack>
    </Disclosure>
  )
}
