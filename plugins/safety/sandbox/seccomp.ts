// The system call filter, in classic BPF. Namespaces do not cover vsock, the keyring, or sockets in the folders that are in sight.

export interface Architecture {
  audit: number
  socket: number
  socketpair: number
  connect: number
  seccomp: number
  prctl: number
  /** process_vm_readv. */
  readMemory: number
  unshare: number
  capset: number
  /** The flag O_NOFOLLOW. */
  noFollow: number
  /** add_key, request_key and keyctl. */
  keyring: number[]
}

export const ARCHITECTURES: Partial<Record<string, Architecture>> = {
  x64: {
    audit: 0xc000003e,
    socket: 41,
    socketpair: 53,
    connect: 42,
    seccomp: 317,
    prctl: 157,
    readMemory: 310,
    unshare: 272,
    capset: 126,
    noFollow: 0x20000,
    keyring: [248, 249, 250],
  },
  arm64: {
    audit: 0xc00000b7,
    socket: 198,
    socketpair: 199,
    connect: 203,
    seccomp: 277,
    prctl: 167,
    readMemory: 270,
    unshare: 97,
    capset: 91,
    noFollow: 0x8000,
    keyring: [217, 218, 219],
  },
}

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number]

/** Offsets in `struct seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 }
/** A ring can open sockets without the `socket` call. */
const IO_URING_SETUP = 425
const FIRST_X32_CALL = 0x40000000
const FAMILIES = { inet: 2, inet6: 10, netlink: 16 }
/** A datagram socket, even half of a pair, can send to any named socket without `connect`. */
const CONNECTED_TYPES = { stream: 1, seqpacket: 5 }
const UNIX_FAMILY = 1
const SOCKET_TYPE_MASK = 0xf

const load = (offset: number): Instruction => [0x20, 0, 0, offset]
const mask = (bits: number): Instruction => [0x54, 0, 0, bits]
const answer = (action: number): Instruction => [0x06, 0, 0, action]
const ifEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body]
const unlessEqual = (value: number, body: Instruction): Instruction[] => [[0x15, 1, 0, value], body]
const ifAtLeast = (value: number, body: Instruction): Instruction[] => [[0x35, 0, 1, value], body]

const ALLOW = answer(0x7fff0000)
const NOTIFY = answer(0x7fc00000)
const EACCES = answer(0x50000 + 13)
const ENOSYS = answer(0x50000 + 38)

function allowOnly(values: Record<string, number>): Instruction[] {
  return [...Object.values(values).flatMap((value) => ifEqual(value, ALLOW)), EACCES]
}

/** Which Unix sockets a program may make. */
export type UnixSockets = 'all' | 'connected' | 'pairs'

export function seccompFilter({ audit, socket, socketpair, keyring }: Architecture, unix: UnixSockets): Buffer {
  const connected = [load(FIELD.secondArgument), mask(SOCKET_TYPE_MASK), ...allowOnly(CONNECTED_TYPES)]
  const ofUnix = { all: [ALLOW], connected, pairs: [EACCES] }[unix]
  return assemble([
    load(FIELD.architecture),
    ...unlessEqual(audit, ENOSYS),
    load(FIELD.call),
    ...ifAtLeast(FIRST_X32_CALL, ENOSYS),
    ...[IO_URING_SETUP, ...keyring].flatMap((call) => ifEqual(call, ENOSYS)),
    ...ifEqual(socket, load(FIELD.firstArgument), ...ifEqual(UNIX_FAMILY, ...ofUnix), ...allowOnly(FAMILIES)),
    ...(unix === 'all' ? [] : ifEqual(socketpair, ...connected)),
    ALLOW,
  ])
}

/** Goes on top of the other, which has refused the calls of other architectures. */
export function connectFilter({ connect }: Architecture): Buffer {
  return assemble([load(FIELD.call), ...ifEqual(connect, NOTIFY), ALLOW])
}

function assemble(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8)
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8)
    bytes.writeUInt8(ifTrue, index * 8 + 2)
    bytes.writeUInt8(ifFalse, index * 8 + 3)
    bytes.writeUInt32LE(operand, index * 8 + 4)
  }
  return bytes
}
