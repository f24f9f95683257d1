import { type KernelClient, Button, Dialog, Stack, type addOverlay, unsavedFiles, type Workbench } from '#sdk/ui'
import { t } from './messages.ts'

/** Whether to go on with staging these files, or all, or with a commit. It asks only where there is a reason. */
export type Confirm = (cwd: string, step: 'stage' | 'commit', paths?: string[]) => Promise<boolean>

const MAX_NAMED = 10

function named(paths: string[]): { files: string } {
  return { files: paths.slice(0, MAX_NAMED).join(', ') + (paths.length > MAX_NAMED ? ', …' : '') }
}

export function createConfirm(
  kernel: KernelClient,
  workbench: Workbench,
  show: ReturnType<typeof addOverlay>,
): Confirm {
  return async (cwd, step, paths) => {
    const edited = unsavedFiles(workbench.state.getState().tabs)
    const { markers, unsaved } = await kernel.call('git.risks', { cwd, paths, edited, staged: step === 'commit' })
    if (markers.length + unsaved.length === 0) return true
    return new Promise((resolve) =>
      show((close) => {
        const answer = (goOn: boolean): void => (close(), resolve(goOn))
        const footer = (
          <>
            <Button onClick={() => answer(false)}>{t('cancel')}</Button>
            <Button variant="primary" onClick={() => answer(true)}>
              {t(`${step}Anyway`)}
            </Button>
          </>
        )
        return (
          <Dialog size="sm" title={t(`${step}Title`)} footer={footer} onClose={() => answer(false)}>
            <Stack gap={2}>
              {markers.length > 0 && <p>{t('markers', named(markers))}</p>}
              {unsaved.length > 0 && <p>{t('unsaved', named(unsaved))}</p>}
            </Stack>
          </Dialog>
        )
      }),
    )
  }
}
