// A fetch, a pull, a push and a change of address, each with its questions.
import { codeOf, type Context } from '#sdk'
import type { addOverlay, GitReport } from '#sdk/ui'
import { AddRemoteDialog, AddressDialog, PickRemoteDialog } from './dialogs.tsx'
import type { Pull } from './index.ts'
import { t } from './messages.ts'
import type { Destination } from './remotes.ts'

interface Sync extends Pick<Context, 'kernel' | 'gitView'> {
  cwd: string
  show: ReturnType<typeof addOverlay>
}

/** `publish` keeps the branch's own name, as a pull request needs. */
type PushKind = 'push' | 'forcePush' | 'publish'

/** Nothing if the user cancels. */
type Ending = Promise<GitReport | string | undefined>

/** A repository with no remote is asked for one instead. */
function askAbout(
  { cwd, show }: Sync,
  destination: Destination,
  Dialog: typeof PickRemoteDialog | typeof AddressDialog,
): Promise<string | undefined> {
  const Shown = destination.remotes.length === 0 ? AddRemoteDialog : Dialog
  return new Promise((resolve) =>
    show((close) => <Shown {...destination} cwd={cwd} onEnd={(remote) => (close(), resolve(remote))} />),
  )
}

async function chooseRemote(sync: Sync, destination: Destination): Promise<string | undefined> {
  const { remotes } = destination
  return remotes.length === 1 ? remotes[0]!.name : askAbout(sync, destination, PickRemoteDialog)
}

async function changeAddress(sync: Sync): Ending {
  const name = await askAbout(sync, await sync.kernel.call('sync.destination', { cwd: sync.cwd }), AddressDialog)
  return name && t('addressSaved', { name })
}

async function fetchAll(sync: Sync): Ending {
  const { kernel, cwd } = sync
  const destination = await kernel.call('sync.destination', { cwd })
  if (destination.remotes.length === 0 && !(await chooseRemote(sync, destination))) return undefined
  await kernel.call('sync.fetch', { cwd })
  return t('fetched')
}

async function pull({ kernel, cwd, gitView }: Sync): Ending {
  const { branch, follows, detached } = await kernel.call('sync.destination', { cwd })
  if (!follows) return { tone: 'warning', text: t(detached ? 'noBranch' : 'noUpstream') }
  const name = `${follows.remote}/${follows.branch}`
  await kernel.call('sync.fetch', { cwd, remote: follows.remote })
  const { behind } = await kernel.call('sync.destination', { cwd })
  if (behind !== 0 && !(await gitView.mayChangeFiles(cwd))) return undefined

  async function integrate(how?: Pull['how']): Ending {
    const outcome = await gitView.withStash((stash) => kernel.call('sync.integrate', { cwd, branch, how, stash }))
    return gitView.reportOf(outcome, t('pulled', { name }))
  }

  return integrate().catch(async (error: unknown) => {
    if (codeOf(error) !== 'GIT_DIVERGED') throw error
    const choices = (['rebase', 'merge'] as const).map((value) => ({ value, label: t(value) }))
    const how = await gitView.ask({
      title: t('divergedTitle'),
      description: t('divergedHint', { branch, name }),
      choices,
    })
    return how && integrate(how)
  })
}

async function push(sync: Sync, kind: PushKind): Ending {
  const { kernel, cwd, gitView } = sync
  const destination = await kernel.call('sync.destination', { cwd })
  const { branch, follows, detached } = destination
  if (detached) return { tone: 'warning', text: t('noBranch') }
  const remote = destination.pushRemote ?? (await chooseRemote(sync, destination))
  if (!remote) return undefined

  // A branch that was made from origin/main follows it, and must not end up there unasked.
  const other = kind !== 'publish' && follows?.remote === remote && follows.branch !== branch && follows.branch
  const to = other
    ? await gitView.ask({
        title: t('nameTitle'),
        description: t('nameHint', { branch, name: `${remote}/${other}` }),
        choices: [other, branch].map((value) => ({ value, label: t('pushTo', { name: `${remote}/${value}` }) })),
      })
    : branch
  if (!to) return undefined

  const name = `${remote}/${to}`
  const { published } = destination.pushRemote ? destination : await kernel.call('sync.destination', { cwd, remote })
  const replaced = kind === 'forcePush' && to === branch && published && published.behind > 0 ? published : undefined
  if (replaced) {
    const description = t('forceHint', { count: replaced.behind })
    const choices = [{ value: 'force', label: t('forcePush'), danger: true }]
    if (!(await gitView.ask({ title: t('forceTitle', { name }), description, choices }))) return undefined
  }
  await kernel.call('sync.push', { cwd, branch, remote, to, replace: replaced?.commit })
  return t('pushed', { name })
}

export const STEPS = {
  fetch: fetchAll,
  pull,
  push: (sync) => push(sync, 'push'),
  forcePush: (sync) => push(sync, 'forcePush'),
  publish: (sync) => push(sync, 'publish'),
  changeAddress,
} satisfies Record<string, (sync: Sync) => Ending>
