// Two things that bubblewrap cannot do, done inside it just before the program starts. They need system calls that
// Node lacks, and the system's Perl starts in a few milliseconds.
import type { Linux } from './backend.ts'
import { connectSupervisor, OWN_SOCKET_TRIAL } from './connect-supervisor.ts'
import type { Architecture } from './seccomp.ts'

const PRELUDE = String.raw`
my ($CWD, $O_PATH) = (-100, 0x200000);
sub call { my ($number, @args) = @_; my $result = syscall($number + 0, @args); $result >= 0 or die "sandbox: call $number: $!\n"; $result }`

/**
 * Takes the number of links, then each link with the file that it covers. It mounts them in namespaces of its own,
 * where what bubblewrap mounted is locked, and gives up its rights there.
 */
const mountLinks = ({ unshare, capset }: Architecture): string => String.raw`
my ($OPEN_TREE, $MOVE_MOUNT, $NEW_USER_AND_MOUNTS, $CLONE_LINK, $FROM_DESCRIPTOR) = (428, 429, 0x10020000, 0x80101, 4);
sub put { my $file; open($file, '>', "/proc/self/$_[0]") && print($file $_[1]) && close($file) or die "sandbox: $_[0]: $!\n" }
my ($links, $user, $group) = (shift, $>, $) + 0);
call(${unshare}, $NEW_USER_AND_MOUNTS);
put('setgroups', 'deny'); put('uid_map', "$user $user 1"); put('gid_map', "$group $group 1");
call($MOVE_MOUNT, call($OPEN_TREE, $CWD, shift, $CLONE_LINK), '', $CWD, shift, $FROM_DESCRIPTOR) for 1 .. $links;
call(${capset}, pack('LL', 0x20080522, 0), "\0" x 24);`

/**
 * Takes the number of places whose sockets are in reach, then those places. Landlock, from its version 9, refuses every
 * other Unix socket that was made outside. It would also refuse to move a file between folders (`$REFER`), unless told otherwise.
 */
const landlock = ({ noFollow }: Architecture): string => String.raw`
my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF, $REFER, $RESOLVE_UNIX, $places) = (444, 445, 446, 1 << 13, 1 << 16, shift);
my $rules = call($CREATE_RULESET, pack('Q', $REFER | $RESOLVE_UNIX), 8, 0);
for (['/', $REFER], map [$_, $RESOLVE_UNIX], splice @ARGV, 0, $places) {
  sysopen(my $place, $_->[0], $O_PATH | ${noFollow}) or next;
  call($ADD_RULE, $rules, 1, pack('Ql', $_->[1], fileno $place), 0);
}
call($RESTRICT_SELF, $rules, 0);`

const START = String.raw`
delete $ENV{PERL_BADLANG};
exec @ARGV or die "sandbox: $ARGV[0]: $!\n"`

/** Each link, and the file that it is to cover. */
type Links = [link: string, file: string][]
/** What tells the program's own Unix sockets from the others. */
export type SocketGuard = 'landlock' | 'supervisor' | 'none'

export interface LastStep {
  mountsLinks: boolean
  socketGuard: SocketGuard
  /** Bubblewrap's last arguments, up to the program. Landlock is told where the session's other commands keep their sockets. */
  args(this: void, links: Links, socketsIn: string[]): string[]
}

/** Tries what works here. Without Perl, nothing does. */
export async function lastStep(
  bwrap: string,
  perl: string | undefined,
  architecture: Architecture,
  { isRoot, succeeds }: Pick<Linux, 'isRoot' | 'succeeds'>,
): Promise<LastStep> {
  function args(guard: SocketGuard, links: Links = [], socketsIn: string[] = []): string[] {
    const counted = (count: number, words: string[]): string[] => [String(count), ...words]
    const steps = [
      guard === 'supervisor' && { script: connectSupervisor(architecture), given: [] },
      links.length > 0 && { script: mountLinks(architecture), given: counted(links.length, links.flat()) },
      guard === 'landlock' && { script: landlock(architecture), given: counted(socketsIn.length, socketsIn) },
    ].filter((step) => step !== false)
    if (steps.length === 0) return ['--']
    // Root needs this capability to stay root in a new namespace.
    const rights = links.length > 0 && isRoot ? ['--cap-add', 'CAP_SETFCAP'] : []
    const script = [PRELUDE, ...steps.map((step) => step.script), START].join('')
    return [
      ...rights,
      '--setenv',
      'PERL_BADLANG',
      '0',
      '--',
      perl!,
      '-e',
      script,
      ...steps.flatMap(({ given }) => given),
    ]
  }

  async function works(last: string[], program: string): Promise<boolean> {
    if (!perl) return false
    const around = '--unshare-user --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp'
    return succeeds([bwrap, ...around.split(' '), ...last, perl, '-e', program])
  }

  async function firstGuard(): Promise<SocketGuard> {
    for (const guard of ['landlock', 'supervisor'] as const)
      if (await works(args(guard), OWN_SOCKET_TRIAL)) return guard
    return 'none'
  }

  const [mountsLinks, socketGuard] = await Promise.all([
    works(args('none', [['/dev/stdin', '/etc/passwd']]), ''),
    firstGuard(),
  ])
  return { mountsLinks, socketGuard, args: (links, socketsIn) => args(socketGuard, links, socketsIn) }
}
