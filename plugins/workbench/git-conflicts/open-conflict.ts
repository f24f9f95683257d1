import type { Context } from '#sdk'
import { t } from './messages.ts'
import { explainSides } from './sides.ts'

/** A file with markers opens in the editor. For any other, or if the `whole` file is meant, the user picks a side. */
export async function openConflict(
  { actions, kernel, gitView }: Context,
  cwd: string,
  path: string,
  whole: boolean,
): Promise<void> {
  const { ours, theirs, editable, commits, operation } = await kernel.call('conflicts.describe', { cwd, path })
  if (ours && theirs && editable && !whole) return actions.run('file.open', { path })
  const happened = ours ? (theirs ? 'bothChanged' : 'deletedByThem') : theirs ? 'deletedByUs' : 'deletedByBoth'
  const keep = (side: 'ours' | 'theirs'): string =>
    commits ? t(`commit.${side}`, { hash: commits[side].slice(0, 7) }) : t(`file.${side}`)
  const choice = await gitView.ask<'open' | 'ours' | 'theirs'>({
    title: t('wholeTitle', { path }),
    description: `${t(commits ? 'submodule' : happened)} ${explainSides(operation)}`,
    choices: [
      ...(editable && !whole ? [{ value: 'open' as const, label: t('open') }] : []),
      { value: 'ours', label: ours ? keep('ours') : t('delete'), danger: !ours },
      ...(ours || theirs
        ? [{ value: 'theirs' as const, label: theirs ? keep('theirs') : t('delete'), danger: !theirs }]
        : []),
    ],
  })
  if (choice === 'open') actions.run('file.open', { path })
  else if (choice) await kernel.call('conflicts.take', { cwd, path, side: choice })
}
