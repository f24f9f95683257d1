import { Fragment, type ReactNode } from 'react'
import { type Effect, type JsonObject, PACKAGE_REGISTRIES, type PendingApproval } from '#sdk'
import { Badge, Code, CodeBlock, confinementLabel, DiffView, revealHidden, approvalWords as t } from '#sdk/ui'
import css from './card.module.css'

const MAX_HEIGHT = 'min(280px, 28vh)'
const LINES_IN_SIGHT = 5

/** What the call would do, in full. */
export function Subject({ approval }: { approval: PendingApproval }): ReactNode {
  const { effects, preview } = approval
  const written = effects.flatMap((effect) => (effect.kind === 'write' ? [effect.path] : []))
  const shown = effects.filter((effect) => effect.kind !== 'read' || !written.includes(effect.path))
  return (
    <>
      {shown.map((effect, index) => (
        <EffectView key={index} effect={effect} approval={approval} />
      ))}
      {effects.length === 0 && <Arguments values={approval.arguments} />}
      {preview && (
        <DiffView
          className={css.diff}
          startsAtChange
          patch={revealHidden(preview.patch.replaceAll('\r\n', '\n'))}
          maxHeight={MAX_HEIGHT}
        />
      )}
    </>
  )
}

function EffectView({ effect, approval }: { effect: Effect; approval: PendingApproval }): ReactNode {
  const widens = approval.confined !== undefined
  if (effect.kind === 'net' && effect.host === PACKAGE_REGISTRIES && approval.registries) {
    return (
      <div>
        {t('alsoRegistries')}
        <div className={css.note}>{revealHidden(approval.registries.join(', '))}</div>
      </div>
    )
  }
  if (effect.kind === 'variable') {
    return (
      <div>
        {t('also.variable')} <Code>{revealHidden(effect.name)}</Code>
      </div>
    )
  }
  if (widens && effect.kind !== 'run' && effect.kind !== 'unknown') {
    return (
      <div>
        {t(`also.${effect.kind}`)} <Code>{revealHidden(effect.kind === 'net' ? effect.host : effect.path)}</Code>
      </div>
    )
  }
  switch (effect.kind) {
    case 'read':
    case 'write':
      return (
        <div>
          <div className={css.path}>{revealHidden(effect.path)}</div>
          {effect.requested && (
            <div className={css.note}>
              {t('viaLink')} <Code>{revealHidden(effect.requested)}</Code>
            </div>
          )}
        </div>
      )
    case 'run': {
      const lines = effect.command.split('\n').length
      return (
        <>
          <CodeBlock code={revealHidden(effect.command)} language="bash" wrap maxHeight={MAX_HEIGHT} />
          <div className={css.notes}>
            <Badge tone={approval.confined ? 'neutral' : 'warning'}>{confinementLabel(approval)}</Badge>
            <span>
              {t('inFolder')} <Code>{revealHidden(effect.cwd)}</Code>
            </span>
            {lines > LINES_IN_SIGHT && <span>{t('lines', { count: lines })}</span>}
            {approval.arguments.run_in_background === true && <span>{t('background')}</span>}
          </div>
          {approval.writesGuarded && (
            <div className={css.note}>
              <div>{t('guardHolds')}</div>
              <div>{t('guardLeaves')}</div>
            </div>
          )}
        </>
      )
    }
    case 'net':
      return (
        <>
          <div className={css.path}>{revealHidden(effect.host)}</div>
          <Arguments values={approval.arguments} />
        </>
      )
    case 'unknown':
      return <Arguments values={approval.arguments} />
  }
}

function Arguments({ values }: { values: JsonObject }): ReactNode {
  return (
    <dl className={css.arguments}>
      {Object.entries(values).map(([key, value]) => (
        <Fragment key={key}>
          <dt>{revealHidden(key)}</dt>
          <dd>{revealHidden(typeof value === 'string' ? value : JSON.stringify(value, undefined, 2))}</dd>
        </Fragment>
      ))}
    </dl>
  )
}
