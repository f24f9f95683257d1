import { delimiter, isAbsolute } from 'node:path/posix'
import type { Host } from '#sdk'
import { join } from '#sdk/node/paths'
import { type Backend, type Launch, type Linux, Unavailable } from './backend.ts'
import { disk, realLocationOf } from './disk.ts'
import { isSystem } from './known-places.ts'
import { lastStep } from './last-step.ts'
import { looseMounts, strictMounts } from './mounts.ts'
import { placesOfOwnSockets } from './own-sockets.ts'
import { ARCHITECTURES, seccompFilter } from './seccomp.ts'

/** Bubblewrap takes its filter from a descriptor. This gives it as number 9, and leaves the input as it was. */
const WITH_FILTER = 'filter=$1; shift; exec 8<&0; printf "$filter" | "$@" 9<&0 <&8 8<&-'
const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --cap-drop ALL --seccomp 9'.split(' ')
const UNIX_SOCKETS = { landlock: 'all', supervisor: 'connected', none: 'pairs' } as const

export async function bubblewrap(linux: Linux): Promise<Backend> {
  const { arch, env } = linux
  const architecture = ARCHITECTURES[arch]
  if (!architecture) throw new Unavailable('platform', `The sandbox does not support ${arch} processors.`, arch)
  const [
    bwrap = missing('bwrap', 'bubblewrap'),
    nsenter = missing('nsenter', 'util-linux'),
    setsid = missing('setsid', 'util-linux'),
    perl,
  ] = await linux.look(() =>
    [onPath('bwrap', env), onPath('nsenter', env), inSystem('setsid', env), inSystem('perl', env)].map(
      ([first]) => first,
    ),
  )
  const last = await lastStep(bwrap, perl, architecture, linux)
  const bytes = seccompFilter(architecture, UNIX_SOCKETS[last.socketGuard])
  const filter = [...bytes].map((byte) => `\\${byte.toString(8)}`).join('')

  function strictly(launch: Launch): string[] {
    const { argv, cwd, rules, temp, network, gitConfigs } = launch
    const mounts = strictMounts(launch, env.HOME)
    const finish = last.args(
      gitConfigs.map(({ link, file }) => [link, file]),
      placesOfOwnSockets(rules, temp),
    )
    const inNetwork = [nsenter, '--user', '--net', '--preserve-credentials', `--target=${network?.pid}`]
    const inSandbox = [bwrap, ...ISOLATION, ...mounts, '--chdir', cwd, ...finish]
    // The sandbox's first process stays in the watchdog's group, and takes all the others with it when it is killed.
    // In a session of its own, the program cannot signal that group.
    return ['/bin/sh', '-c', WITH_FILTER, 'sh', filter, ...inNetwork, ...inSandbox, setsid, ...argv]
  }

  function loosely({ argv, cwd, rules }: Launch): string[] {
    const keepMounts = linux.isRoot ? ['--cap-drop', 'CAP_SYS_ADMIN'] : []
    return [bwrap, ...keepMounts, ...looseMounts(rules), '--chdir', cwd, '--', ...argv]
  }

  return {
    name: 'bubblewrap',
    mounts: true,
    redirectsGitConfig: last.mountsLinks,
    openNetwork: (level) => linux.openNetwork(level, bwrap),
    wrap: (launch) => (launch.level === 'strict' ? strictly(launch) : loosely(launch)),
  }
}

/** Never from `node_modules`, which npm puts on the PATH and a command can write. */
function onPath(program: string, env: Host['env']): string[] {
  const folders = env.PATH?.split(delimiter).filter((each) => isAbsolute(each) && !each.includes('node_modules'))
  return folders?.map((folder) => join(folder, program)).filter((path) => disk.exists(path)) ?? []
}

/** For a program that runs inside, where a sealed process sees only the system's folders. */
function inSystem(program: string, env: Host['env']): string[] {
  return onPath(program, env)
    .filter((path) => isSystem(realLocationOf(path)))
    .map((path) => (isSystem(path) ? path : realLocationOf(path)))
}

export function missing(program: string, inPackage: string): never {
  throw new Unavailable(
    'missing',
    `${program} is not installed. Install it (sudo apt install ${inPackage}), then restart Bridle.`,
    inPackage,
  )
}
