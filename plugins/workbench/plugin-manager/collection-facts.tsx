import type { ReactNode } from 'react'
import type { CollectionFacts } from '#sdk'
import { CodeBlock, Muted, Notice, revealHidden, Stack, translate } from '#sdk/ui'
import { t } from './collection-messages.ts'
import css from './plugins.module.css'

/** What runs comes first, so that a long list of skills cannot push it out of sight. */
export function CollectionParts({ facts }: { facts: CollectionFacts }): ReactNode {
  const runs = (['hooks', 'servers'] as const).filter((part) => facts[part].length > 0)
  const has = (['skills', 'commands', 'agents'] as const).filter((part) => facts[part].length > 0)
  return (
    <Stack gap={4} className={css.terms}>
      {runs.map((part) => (
        <Stack key={part} gap={2}>
          <h2 className={css.heading}>{t(`runs_${part}`)}</h2>
          <CodeBlock wrap code={revealHidden(facts[part].join('\n\n'))} />
        </Stack>
      ))}
      {has.map((part) => (
        <Stack key={part} gap={1}>
          <h2 className={css.heading}>{t(`has_${part}`, { count: facts[part].length })}</h2>
          <Muted>{facts[part].join(', ')}</Muted>
        </Stack>
      ))}
      {runs.length === 0 && <Notice>{t('runsNothing')}</Notice>}
      {facts.unused.length > 0 && (
        <Notice tone="warning">
          {t('unusedParts', { parts: facts.unused.map((part) => translate(part)).join(', ') })}
        </Notice>
      )}
    </Stack>
  )
}
