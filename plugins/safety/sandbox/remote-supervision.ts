// What mounts cannot hold on another machine, seen to before a process starts, every few seconds, and after it ends.
import { createHash } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Confinement } from '#sdk'
import { join } from '#sdk/node/paths'
import { type Link, quote } from '#sdk/node/remote/index'
import type { Layout } from './layout.ts'
import type { RemoteDisk } from './remote-disk.ts'
import { protects } from './replaced-paths.ts'
import { blockedNameOf, findUnmountable } from './set-aside.ts'
import { isSingleFile, stampOf } from './small-files.ts'
import { ROUND_MS, type Supervision } from './supervisor.ts'
import { hooksIn, isConfig, isOrdinarySetting, madeControls } from './unlocked-git.ts'

/** Takes a file whose time says when they were last seen to, then installations. Lists the hard links in those that have changed. */
const LIST_LINKED = `seen=$1; shift; for each; do each=\${each%/conda-meta}
[ -e "$seen" ] && [ -z "$(find "$each" -maxdepth 2 -cnewer "$seen" -print -quit)" ] || find "$each" -type f -links +1 -print0; done`
const REPLACE_BY_COPIES = String.raw`use Fcntl; $/ = "\0";
while (my $path = <STDIN>) {
  chomp $path; my ($from, $to, $bytes); my @was = lstat $path or next;
  sysopen($from, $path, O_RDONLY | O_NOFOLLOW) && sysopen($to, "$path.$$", O_WRONLY | O_CREAT | O_EXCL, 0600) or die "$path: $!\n";
  print $to $bytes while read $from, $bytes, 1 << 20;
  chmod($was[2] & 0777, $to) && close($to) && utime(@was[8, 9], "$path.$$") && rename("$path.$$", $path) or die "$path: $!\n";
}`

/** Parts installed packages from the user's cache, as `SharedFiles` does on this machine. */
export async function separateRemotely(link: Link, { level, writable, caches }: Confinement): Promise<void> {
  if (level !== 'strict' || !caches) return
  for (const root of writable) {
    const seen = quote(join(caches, `separated-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`))
    const names = String.raw`\( -name node_modules -o -name site-packages -o -name conda-meta \)`
    const find = `find ${quote(root)} -maxdepth 6 -name .git -prune -o -type d ${names} -prune -exec sh -c ${quote(LIST_LINKED)} sh ${seen} {} +`
    await link.run(
      `mkdir -p ${quote(caches)} && { ${find} 2>/dev/null | perl -e ${quote(REPLACE_BY_COPIES)}; } && touch ${seen}`,
    )
  }
}

export async function superviseRemotely(
  link: Link,
  files: RemoteDisk,
  confinement: Confinement,
  layout: Layout,
): Promise<Supervision> {
  const { level, writable, background, onSetAside, onLapsed } = confinement
  const mounted = layout.rules.filter((rule) => protects(rule, layout.rules)).map(({ path }) => path)
  const [stamps, unmountable] = await files.look(
    () => [mounted.map(stampOf), findUnmountable(layout.watched)] as const,
    'before',
  )
  const [lapse, over] = [Promise.withResolvers<void>(), new AbortController()]
  let hasLapsed = false

  function stop(path: string): void {
    if (!hasLapsed) onLapsed?.(path)
    hasLapsed = true
    lapse.resolve()
  }

  const replaced = (): string | undefined =>
    mounted.find((path, index) => (stampOf(path) ?? stamps[index]) !== stamps[index])

  async function isOrdinary(config: string): Promise<boolean> {
    const listed = await link.run(`git config --file ${quote(config)} --name-only --list -z`).catch(() => undefined)
    return listed !== undefined && String(listed).split('\0').slice(0, -1).every(isOrdinarySetting)
  }

  /** The hooks of new repositories, and their configs unless those run no program. */
  async function suspects(): Promise<string[]> {
    if (level !== 'strict') return []
    const { hooks, configs } = await files.look(() => {
      const made = madeControls(writable, layout)
      return {
        hooks: made.flatMap(hooksIn),
        configs: made.filter(isConfig).map((file) => [file, isSingleFile(file)] as const),
      }
    }, 'repositories')
    for (const [file, isPlain] of configs) if (!isPlain || !(await isOrdinary(file))) hooks.push(file)
    return hooks
  }

  async function round(): Promise<void> {
    const path = (await files.look(replaced, 'round')) ?? (background ? (await suspects())[0] : undefined)
    if (path && !over.signal.aborted) stop(path)
  }

  void (async (): Promise<void> => {
    while (await setTimeout(ROUND_MS, true, { signal: over.signal, ref: false }).catch(() => false))
      await round().catch(() => over.signal.aborted || stop(writable.join(', ')))
  })()

  return {
    lapsed: lapse.promise,
    async end() {
      over.abort()
      const [late, made] = await files.look(() => [replaced(), unmountable()] as const, 'after')
      if (late) stop(late)
      for (const path of new Set([...made, ...(await suspects())])) {
        const renamed = blockedNameOf(path)
        const moved = await link.run(
          `if [ -e ${quote(path)} ] || [ -L ${quote(path)} ]; then mv -vT -- ${quote(path)} ${quote(renamed)}; fi`,
        )
        if (moved.length > 0) onSetAside?.(path, renamed)
      }
    },
  }
}
