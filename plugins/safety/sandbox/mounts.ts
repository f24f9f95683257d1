// A layout, as bubblewrap's arguments.
import { basename, sep } from 'node:path/posix'
import { isWithin, PLACEHOLDER_MODES } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { Launch } from './backend.ts'
import { disk, realLocationOf } from './disk.ts'
import { accessAt, foldersToPin, type PathRule } from './layout.ts'

interface Mount {
  path: string
  args: string[]
  /** It is made read-only once all that lies in it has been mounted. */
  frozen?: boolean
}

/** On an empty root. */
export function strictMounts({ rules, links, temp, cwd }: Launch, userHome: string | undefined): string[] {
  const isUnseen = (path: string): boolean => !rules.slice(1).some((rule) => isWithin(rule.path, path))
  const folders = [cwd, ...(userHome ? [realLocationOf(userHome)] : [])].filter(isUnseen)
  const mounts: Mount[] = [
    ...rules.slice(1).map((rule) => mountOf(rule, rules, '--bind')),
    ...links.map(({ path, target }) => ({ path, args: ['--symlink', target, path] })),
    ...folders.map((path) => ({ path, args: ['--dir', path] })),
  ]
  const system: Mount[] = [
    { path: sep, args: [], frozen: accessAt(rules, sep) === 'none' },
    { path: '/dev', args: ['--dev', '/dev'] },
    // Root can write the kernel's settings without any capability.
    { path: '/proc', args: ['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'] },
    ...(rules.some(({ path }) => path === '/tmp') ? [] : privateTemp(temp, mounts)),
  ]
  return inOrder([...system, ...mounts.filter(({ path }) => !/^\/(dev|proc)(\/|$)/.test(path))], rules)
}

export function looseMounts(rules: PathRule[]): string[] {
  return inOrder(
    rules.map((rule) => mountOf(rule, rules, '--dev-bind')),
    rules,
  )
}

/** What is shown of the real /tmp lies in folders that cannot be written, as it does everywhere else. */
function privateTemp(temp: string, mounts: Mount[]): Mount[] {
  const entries = new Set(mounts.flatMap(({ path }) => /^\/tmp\/[^/]+/.exec(path) ?? []))
  for (const path of entries) makePlaceholder(join(temp, basename(path)), path)
  const onTheWay = [...entries].filter((path) => !mounts.some((mount) => mount.path === path))
  return [
    { path: '/tmp', args: ['--bind', temp, '/tmp'] },
    ...onTheWay.map((path) => ({ path, args: ['--tmpfs', path], frozen: true })),
  ]
}

function makePlaceholder(point: string, real: string): void {
  const there = disk.lstat(point)
  // An earlier command may have left a link where a mount is about to go.
  if (there?.isSymbolicLink()) disk.unlink(point)
  else if (there) return
  const shown = disk.lstat(real)
  if (shown?.isSymbolicLink()) return
  if (shown?.isDirectory() === false) disk.makeFile(point, Buffer.alloc(0), PLACEHOLDER_MODES.file)
  else disk.makeFolder(point, PLACEHOLDER_MODES.folder)
}

function mountOf({ path, access, source = path }: PathRule, rules: PathRule[], bind: string): Mount {
  if (access !== 'none') return { path, args: [access === 'write' ? bind : '--ro-bind', source, path] }
  if (!disk.stat(path)?.isDirectory()) return { path, args: ['--ro-bind', '/dev/null', path] }
  // It must not look empty, or Git would take its files for deleted.
  const crossed = rules.some((rule) => rule.path !== path && isWithin(path, rule.path))
  return { path, args: ['--perms', crossed ? '0111' : '0000', '--tmpfs', path], frozen: true }
}

function inOrder(mounts: Mount[], rules: PathRule[]): string[] {
  const sorted = mounts.toSorted((a, b) => a.path.length - b.path.length)
  const pins = foldersToPin(rules).map((folder) => ({
    folder,
    on: sorted.findLast(({ path }) => isWithin(path, folder)),
  }))
  // A mount point cannot be renamed, even once a later mount covers it. Covered, it lets files move in and out.
  const withPins = (mount: Mount): string[] => {
    const own = pins.filter(({ on }) => on === mount).flatMap(({ folder }) => ['--bind', folder, folder])
    return own.length > 0 ? [...mount.args, ...own, ...mount.args] : mount.args
  }
  return [...sorted.flatMap(withPins), ...sorted.flatMap(({ path, frozen }) => (frozen ? ['--remount-ro', path] : []))]
}
