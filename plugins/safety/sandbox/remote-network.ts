// A network namespace on another machine. Its keeper there carries each connection through one session's streams.
import { connect } from 'node:net'
import { Duplex } from 'node:stream'
import { splice } from '#sdk/node/connections'
import { type Connection, quote } from '#sdk/node/remote/index'
import { within } from '#sdk/shared'
import { type Network, openLoopback } from './network.ts'

const START_TIMEOUT_MS = 15_000
/** A frame starts with the number of its connection, one of these, and the length of the rest. */
const [OPEN, DATA, END, CLOSE] = [0, 1, 2, 3]
const HEAD_BYTES = 9

/** It numbers what it accepts evenly. Number 0 tells its process and the proxy's port. It ends with its input. */
const KEEPER = String.raw`use IO::Socket::INET; use Socket; $SIG{PIPE} = 'IGNORE'; $| = 1;
my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 1024) or die "$!\n";
my ($input, $last, %all) = ('', 0);
sub frame { print pack 'N C N/a*', $_[0], $_[1], $_[2] // '' }
sub keep { $_[1]->blocking(0); $all{$_[0]} = { socket => $_[1], queue => '' }; frame($_[0], ${OPEN}) }
sub reach {
  my $socket = IO::Socket::INET->new("127.0.0.1:$_[0]"); return $socket if $socket;
  socket($socket, AF_INET6, SOCK_STREAM, 0) && connect($socket, pack_sockaddr_in6($_[0], Socket::IN6ADDR_LOOPBACK)) && $socket }
frame(0, ${OPEN}, "$$ " . $listener->sockport);
while (1) {
  my ($read, $write, $queued) = ('', '', 0);
  for (values %all) { vec($read, fileno $_->{socket}, 1) = !$_->{silent}; vec($write, fileno $_->{socket}, 1) = $_->{queue} ne ''; $queued += length $_->{queue} }
  vec($read, 0, 1) = $queued < 32e6; vec($read, fileno $listener, 1) = 1;
  select($read, $write, undef, undef) > 0 or next;
  if (vec $read, 0, 1) { sysread STDIN, $input, 1 << 20, length $input or exit }
  while (length $input >= ${HEAD_BYTES}) {
    my ($id, $kind, $size) = unpack 'N C N', $input;
    last if length $input < ${HEAD_BYTES} + $size;
    my $data = substr substr($input, 0, ${HEAD_BYTES} + $size, ''), ${HEAD_BYTES};
    if ($kind == ${OPEN}) { my $socket = reach($data); $socket ? keep($id, $socket) : frame($id, ${CLOSE}) }
    elsif (my $each = $all{$id}) { $each->{queue} .= $data; $each->{last} = $kind }
  }
  for my $id (keys %all) {
    my $each = $all{$id}; my $socket = $each->{socket};
    if (vec $read, fileno $socket, 1) { my $data; sysread($socket, $data, 1 << 16) ? frame($id, ${DATA}, $data) : ($each->{silent} = frame($id, ${END})) }
    if (vec $write, fileno $socket, 1) {
      my $sent = syswrite $socket, $each->{queue};
      if (!defined $sent) { delete $all{$id}; frame($id, ${CLOSE}); next }
      substr $each->{queue}, 0, $sent, '';
    }
    next if $each->{queue} ne '';
    shutdown $socket, 1 if $each->{last} == ${END};
    delete $all{$id} if $each->{last} == ${CLOSE};
  }
  if (vec $read, fileno $listener, 1) { my $socket = $listener->accept; keep($last += 2, $socket) if $socket }
}`

/** A loopback of its own, with no way out but this machine's proxy. Its `pid` is the other machine's. */
export async function openRemoteNamespace(connection: Connection, bwrap: string): Promise<Network> {
  const here = await openLoopback()
  const keeper = connection.openSession()
  const streams = new Map<number, Duplex>()
  const opening = new Map<number, (stream?: Duplex) => void>()
  const greeting = Promise.withResolvers<string>()
  let [held, complaint, lastId, isOpen] = [Buffer.alloc(0), '', -1, true]

  function send(id: number, kind: number, data = Buffer.alloc(0), done?: () => void): void {
    const head = Buffer.alloc(HEAD_BYTES, kind)
    head.writeUInt32BE(id)
    head.writeUInt32BE(data.length, 5)
    keeper.stdin.write(Buffer.concat([head, data]), () => done?.())
  }

  function streamFor(id: number): Duplex {
    const stream = new Duplex({
      read: () => void keeper.stdout.resume(),
      write: (data, _, done) => send(id, DATA, data, done),
      final: (done) => send(id, END, undefined, done),
    })
    streams.set(id, stream)
    return stream.on('close', () => {
      streams.delete(id)
      send(id, CLOSE)
      keeper.stdout.resume()
    })
  }

  function receive(id: number, kind: number, data: Buffer): void {
    const stream = streams.get(id)
    if (id === 0) greeting.resolve(String(data))
    else if (opening.has(id)) opening.get(id)!(kind === OPEN ? streamFor(id) : undefined)
    else if (kind === OPEN) splice(streamFor(id), connect({ host: '127.0.0.1', port: here.port, allowHalfOpen: true }))
    else if (kind === CLOSE) stream?.destroy()
    else if (kind === END) stream?.push(null)
    else if (stream?.push(data) === false) keeper.stdout.pause()
    opening.delete(id)
  }

  function close(): void {
    isOpen = false
    greeting.reject(new Error(complaint.trim() || 'bwrap ended without a word'))
    for (const stream of streams.values()) stream.destroy()
    for (const answer of opening.values()) answer()
    keeper.stdin.end()
    here.close()
  }

  keeper.on('error', close).on('close', close)
  keeper.stderr.on('data', (text) => (complaint = (complaint + String(text)).slice(-2000)))
  keeper.stdout.on('data', (chunk: Buffer) => {
    held = Buffer.concat([held, chunk])
    while (held.length >= HEAD_BYTES && held.length >= HEAD_BYTES + held.readUInt32BE(5)) {
      const end = HEAD_BYTES + held.readUInt32BE(5)
      receive(held.readUInt32BE(), held[4]!, held.subarray(HEAD_BYTES, end))
      held = held.subarray(end)
    }
  })
  keeper.stdin.write(
    `LC_ALL=C exec ${quote(bwrap)} --unshare-user --unshare-net --dev-bind / / -- perl -e ${quote(KEEPER)}\n`,
  )
  const said = await within(START_TIMEOUT_MS, greeting.promise, () => (close(), new Error('bwrap did not answer')))
  const [pid, port = 0] = said.split(' ').map(Number)
  return {
    ...here,
    pid,
    port,
    isOpen: () => isOpen,
    connect: (wanted) =>
      new Promise((resolve) => {
        if (!isOpen || wanted === port) return resolve(undefined)
        opening.set((lastId += 2), resolve)
        send(lastId, OPEN, Buffer.from(String(wanted)))
      }),
    close,
  }
}
