import { existsSync, lstatSync, statSync, unlinkSync } from 'node:fs'
import { basename, delimiter, isAbsolute, join } from 'node:path'
import type { Host } from '#sdk'
import { isWithin } from '#sdk/node'
import { type Backend, type Launch, Unavailable } from './backend.ts'
import { foldersToPin, type PathRule } from './layout.ts'
import { openNamespace } from './namespace.ts'
import { openLoopback } from './network.ts'
import { ARCHITECTURES, seccompFilter } from './seccomp.ts'

/** Bubblewrap takes its filter from a descriptor. This gives it as number 9, and leaves the input as it was. */
const WITH_FILTER = 'filter=$1; shift; exec 8<&0; printf "$filter" | "$@" 9<&0 <&8 8<&-'
const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --cap-drop ALL --seccomp 9'.split(' ')

export function bubblewrap(env: Host['env']): Backend {
  const architecture = ARCHITECTURES[process.arch]
  if (!architecture)
    throw new Unavailable('platform', `The sandbox does not support ${process.arch} processors.`, process.arch)
  const bwrap = findProgram('bwrap', 'bubblewrap', env)
  const nsenter = findProgram('nsenter', 'util-linux', env)
  const setsid = findProgram('setsid', 'util-linux', env)
  const filter = [...seccompFilter(architecture)].map((byte) => `\\${byte.toString(8)}`).join('')

  function strictly({ argv, cwd, rules, temp, network }: Launch): string[] {
    const inNetwork = [nsenter, '--user', '--net', '--preserve-credentials', `--target=${network?.pid}`]
    const inSandbox = [bwrap, ...ISOLATION, ...mountsFor(rules, systemMounts(rules, temp, cwd)), '--chdir', cwd, '--']
    // The sandbox's first process stays in the watchdog's group, and takes all the others with it when it is killed.
    // In a session of its own, the program cannot signal that group.
    return ['/bin/sh', '-c', WITH_FILTER, 'sh', filter, ...inNetwork, ...inSandbox, setsid, ...argv]
  }

  function loosely({ argv, cwd, rules }: Launch): string[] {
    const keepMounts = process.getuid?.() === 0 ? ['--cap-drop', 'CAP_SYS_ADMIN'] : []
    return [bwrap, ...keepMounts, ...mountsFor(rules, []), '--chdir', cwd, '--', ...argv]
  }

  return {
    name: 'bubblewrap',
    openNetwork: (level) => (level === 'strict' ? openNamespace(bwrap, env) : openLoopback()),
    wrap: (launch) => (launch.level === 'strict' ? strictly(launch) : loosely(launch)),
  }
}

/** Never from `node_modules`, which npm puts on the PATH and a command can write. */
function findProgram(program: string, inPackage: string, env: Host['env']): string {
  const folders = env.PATH?.split(delimiter).filter((each) => isAbsolute(each) && !each.includes('node_modules'))
  const found = folders?.map((folder) => join(folder, program)).find((path) => existsSync(path))
  if (found) return found
  throw new Unavailable(
    'missing',
    `${program} is not installed. Install it (sudo apt install ${inPackage}), then restart Bridle.`,
    inPackage,
  )
}

interface Mount {
  path: string
  args: string[]
}

function systemMounts(rules: PathRule[], temp: string, cwd: string): Mount[] {
  // The private folder covers /tmp, so what the rules name in the real one is brought back, with its neighbours.
  const kept = new Set([cwd, ...rules.map(({ path }) => path)].flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []))
  for (const path of kept) {
    // An earlier command may have left a link where a mount is about to go.
    const point = join(temp, basename(path))
    if (lstatSync(point, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(point)
  }
  const realTemp = rules.some(({ path }) => path === '/tmp')
  return [
    { path: '/dev', args: ['--dev', '/dev'] },
    // Root can write the kernel's settings without any capability.
    { path: '/proc', args: ['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'] },
    ...(realTemp ? [] : [{ path: '/tmp', args: ['--bind', temp, '/tmp'] }]),
    ...(realTemp ? [] : [...kept].map((path) => ({ path, args: ['--ro-bind', path, path] }))),
  ]
}

function mountsFor(rules: PathRule[], system: Mount[]): string[] {
  const bind = system.length > 0 ? '--bind' : '--dev-bind'
  const sealed: string[] = []

  function mountOf({ path, access }: PathRule): Mount {
    if (access !== 'none') return { path, args: [access === 'write' ? bind : '--ro-bind', path, path] }
    if (!statSync(path).isDirectory()) return { path, args: ['--ro-bind', '/dev/null', path] }
    sealed.push('--remount-ro', path)
    // It must not look empty, or Git would take its files for deleted.
    const crossed = rules.some((rule) => rule.path !== path && isWithin(path, rule.path))
    return { path, args: ['--perms', crossed ? '0111' : '0000', '--tmpfs', path] }
  }

  const [root, ...mounts] = [...system, ...rules.map(mountOf)].toSorted((a, b) => a.path.length - b.path.length)
  // A mount point cannot be renamed, even once a later mount covers it. Covered, it lets files move in and out.
  const pins = foldersToPin(rules).flatMap((folder) => ['--bind', folder, folder])
  return [...(root?.args ?? []), ...pins, ...mounts.flatMap(({ args }) => args), ...sealed]
}
