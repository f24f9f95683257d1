// Two things that bubblewrap cannot do, done inside it just before the program starts. They need system calls that
// Node lacks, and the system's Perl starts in a few milliseconds.
import { execFile } from 'node:child_process'
import { constants } from 'node:fs'
import { promisify } from 'node:util'

const PROBE_TIMEOUT_MS = 15_000

/**
 * Its arguments: the numbers of `unshare`, `capset` and `O_NOFOLLOW`, the number of links, the number of places whose sockets are
 * in reach (-1 for all), each link with the file that it covers, those places, and the program.
 *
 * It mounts the links in namespaces of its own, where what bubblewrap mounted is locked, and gives up its rights there.
 * Then Landlock, from its version 9, refuses every Unix socket that was made outside. Landlock would also refuse to
 * move a file between folders (`$REFER`), unless told otherwise.
 */
const SCRIPT = String.raw`
my ($UNSHARE, $CAPSET, $O_NOFOLLOW, $links, $places) = splice @ARGV, 0, 5;
my ($OPEN_TREE, $MOVE_MOUNT, $CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (428, 429, 444, 445, 446);
my ($NEW_USER_AND_MOUNTS, $CWD, $CLONE_LINK, $FROM_DESCRIPTOR, $O_PATH) = (0x10020000, -100, 0x80101, 4, 0x200000);
my ($REFER, $RESOLVE_UNIX) = (1 << 13, 1 << 16);
sub call { my ($number, @args) = @_; my $result = syscall($number + 0, @args); $result >= 0 or die "sandbox: call $number: $!\n"; $result }
sub put { my $file; open($file, '>', "/proc/self/$_[0]") && print($file $_[1]) && close($file) or die "sandbox: $_[0]: $!\n" }
if ($links) {
  my ($user, $group) = ($>, $) + 0);
  call($UNSHARE, $NEW_USER_AND_MOUNTS);
  put('setgroups', 'deny'); put('uid_map', "$user $user 1"); put('gid_map', "$group $group 1");
  call($MOVE_MOUNT, call($OPEN_TREE, $CWD, shift, $CLONE_LINK), '', $CWD, shift, $FROM_DESCRIPTOR) for 1 .. $links;
  call($CAPSET, pack('LL', 0x20080522, 0), "\0" x 24);
}
if ($places >= 0) {
  my $rules = call($CREATE_RULESET, pack('Q', $REFER | $RESOLVE_UNIX), 8, 0);
  for (['/', $REFER], map [$_, $RESOLVE_UNIX], splice @ARGV, 0, $places) {
    sysopen(my $place, $_->[0], $O_PATH | $O_NOFOLLOW) or next;
    call($ADD_RULE, $rules, 1, pack('Ql', $_->[1], fileno $place), 0);
  }
  call($RESTRICT_SELF, $rules, 0);
}
delete $ENV{PERL_BADLANG};
exec @ARGV or die "sandbox: $ARGV[0]: $!\n"`

export interface Wishes {
  /** Each link, and the file that it is to cover. */
  links: [link: string, file: string][]
  /** Beside its own sockets, the program reaches only those at or under these paths. Without it, all that are in sight. */
  socketsIn?: string[]
}

export interface LastStep {
  mountsLinks: boolean
  limitsSockets: boolean
  /** Bubblewrap's last arguments, up to the program. */
  args(this: void, wishes: Wishes): string[]
}

/** Tries each of the two. Without Perl, neither works. */
export async function lastStep(bwrap: string, perl: string | undefined, calls: [number, number]): Promise<LastStep> {
  function args({ links, socketsIn }: Wishes): string[] {
    if (links.length === 0 && !socketsIn) return ['--']
    // Root needs this capability to stay root in a new namespace.
    const rights = links.length > 0 && process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : []
    const given = [
      ...calls,
      constants.O_NOFOLLOW,
      links.length,
      socketsIn?.length ?? -1,
      ...links.flat(),
      ...(socketsIn ?? []),
    ].map(String)
    return [...rights, '--setenv', 'PERL_BADLANG', '0', '--', perl!, '-e', SCRIPT, ...given]
  }

  async function works(wishes: Wishes): Promise<boolean> {
    if (!perl) return false
    const around = '--unshare-user --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc'.split(' ')
    const trial = promisify(execFile)(bwrap, [...around, ...args(wishes), '/bin/sh', '-c', ''], {
      env: {},
      timeout: PROBE_TIMEOUT_MS,
    })
    return trial.then(
      () => true,
      () => false,
    )
  }

  const [mountsLinks, limitsSockets] = await Promise.all([
    works({ links: [['/dev/stdin', '/etc/passwd']] }),
    works({ links: [], socketsIn: [] }),
  ])
  return { mountsLinks, limitsSockets, args }
}
