// Refuses foreign Unix sockets where Landlock cannot. Seccomp holds each `connect`, and the program's parent makes the
// call for it, with a copy of the address, so that another thread cannot swap that once it has been judged.
import { type Architecture, connectFilter } from './seccomp.ts'

/**
 * Perl that forks: the child goes on to what follows, and the parent serves it and ends with its status. A socket
 * file is the session's own if one of the sockets in its network namespace is bound to that very inode.
 */
export function connectSupervisor(architecture: Architecture): string {
  const { seccomp, prctl, readMemory } = architecture
  return String.raw`
my ($PIDFD_OPEN, $PIDFD_GETFD, $RECEIVE, $SEND) = (434, 438, 0xc0502100, 0xc0182101);
my ($DUMPABLE, $SUBREAPER, $NEW_LISTENER, $ONLY_KILLABLE) = (4, 36, 8, 32);
my ($EACCES, $EINVAL, $ECONNREFUSED, $UNIX, $NONBLOCK, $GET_FLAGS, $NO_HANG) = (13, 22, 111, 1, 0x800, 3, 1);
my ($NETLINK, $RAW, $SOCK_DIAG, $BY_FAMILY, $DUMP, $LISTENING, $SHOW_FILE) = (16, 3, 4, 20, 0x301, 1 << 10, 2);
sub lines { my $file; open($file, '<', $_[0]) ? join('', <$file>) : '' }
sub handle { my $handle; $_[0] >= 0 && open($handle, '+<&=', $_[0]) ? $handle : undef }
sub is_own {
  my $inode = (stat $_[0])[1] & 0xffffffff;
  my ($mount) = lines('/proc/self/fdinfo/' . fileno $_[0]) =~ /^mnt_id:\s*(\d+)/m;
  my ($major, $minor) = lines("/proc/$_[1]/mountinfo") =~ /^$mount \d+ (\d+):(\d+)/m or return 0;
  socket(my $list, $NETLINK, $RAW, $SOCK_DIAG) or return 0;
  syswrite($list, pack('LSSLL CCSLLLQ', 40, $BY_FAMILY, $DUMP, 0, 0, $UNIX, 0, 0, $LISTENING, 0, $SHOW_FILE, 0));
  while (sysread($list, my $rows, 65536)) {
    while (length $rows) {
      my ($size, $type) = unpack('LS', $rows);
      return 0 if $type != $BY_FAMILY;
      return 1 if substr(substr($rows, 0, $size, ''), 32, 12) eq pack('SSLL', 12, 1, $inode, $major << 20 | $minor);
    }
  }
  0;
}
sub serve {
  my ($listener, $notice) = ($_[0], "\0" x 80);
  ioctl($listener, $RECEIVE, $notice) or return;
  my ($id, $thread, $descriptor, $at, $size) = unpack('QLx20 lx4 Q L', $notice);
  my $answer = sub { my $bytes = pack('QqlL', $id, 0, -$_[0], 0); ioctl($listener, $SEND, $bytes) };
  return $answer->($EINVAL) if $size > 128;
  my ($process) = lines("/proc/$thread/status") =~ /^Tgid:\s*(\d+)/m;
  my $owner = handle(syscall($PIDFD_OPEN, $process + 0, 0)) or return $answer->($! + 0);
  my $socket = handle(syscall($PIDFD_GETFD, fileno $owner, $descriptor, 0)) or return $answer->($! + 0);
  my $address = ' ' x $size;
  my ($here, $there) = (pack('PQ', $address, $size), pack('QQ', $at, $size));
  syscall(${readMemory}, $thread, $here, 1, $there, 1, 0) == $size or return $answer->($EACCES);
  my ($family, $path, $file) = unpack('SZ*', $address);
  if ($family == $UNIX && length $path) {
    sysopen($file, "/proc/$thread/" . ($path =~ m{^/} ? 'root' : 'cwd') . "/$path", $O_PATH) or return $answer->($! + 0);
    # As for a socket that nobody listens on, which it may be: a program then clears it away and makes a new one.
    is_own($file, $thread) or return $answer->($ECONNREFUSED);
    $address = pack('SZ*', $UNIX, '/proc/self/fd/' . fileno $file);
  }
  my $waits = !(fcntl($socket, $GET_FLAGS, 0) & $NONBLOCK);
  return if $waits && (fork // return $answer->($! + 0));
  my $error = connect($socket, $address) ? 0 : $! + 0;
  close $socket;
  $answer->($error);
  exit if $waits;
}
socketpair(my $parent, my $child, $UNIX, 1, 0) or die "sandbox: $!\n";
call(${prctl}, $SUBREAPER, 1, 0, 0, 0);
if (my $program = fork // die "sandbox: $!\n") {
  close $child;
  call(${prctl}, $DUMPABLE, 0, 0, 0, 0);
  my $running = call($PIDFD_OPEN, $program, 0);
  sysread($parent, my $number, 16) or exit 1;
  my $listener = handle(call($PIDFD_GETFD, $running, $number + 0, 0));
  syswrite($parent, 1);
  $SIG{CHLD} = sub {};
  my $watched = '';
  vec($watched, $_, 1) = 1 for $running, fileno $listener;
  while (1) {
    my $count = select(my $ready = $watched, undef, undef, undef);
    while ((my $ended = waitpid(-1, $NO_HANG)) > 0) { exit($? & 127 ? 128 + ($? & 127) : $? >> 8) if $ended == $program }
    serve($listener) if $count > 0 && vec($ready, fileno $listener, 1) && !vec($ready, $running, 1);
  }
}
close $parent;
my $filter = pack('H*', '${connectFilter(architecture).toString('hex')}');
my $filters = pack('Sx6P', length($filter) / 8, $filter);
my $listener = syscall(${seccomp}, 1, $NEW_LISTENER | $ONLY_KILLABLE, $filters);
$listener = call(${seccomp}, 1, $NEW_LISTENER, $filters) if $listener < 0;
syswrite($child, "$listener") && sysread($child, my $taken, 1) or exit 1;
close handle($listener);`
}

/** A program that ends well if it can reach a socket of its own. */
export const OWN_SOCKET_TRIAL = `my $at = pack('SZ*', 1, '/tmp/own'); socket(my $server, 1, 1, 0); socket(my $client, 1, 1, 0);
exit !(bind($server, $at) && listen($server, 1) && connect($client, $at))`
