// The system call filter, in classic BPF. Namespaces do not cover vsock, the keyring, or sockets in the folders that are in sight.

interface Architecture {
  audit: number
  socket: number
  socketpair: number
  unshare: number
  capset: number
  /** add_key, request_key and keyctl. */
  keyring: number[]
}

export const ARCHITECTURES: Partial<Record<string, Architecture>> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, unshare: 272, capset: 126, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, unshare: 97, capset: 91, keyring: [217, 218, 219] },
}

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number]

/** Offsets in `struct seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 }
/** A ring can open sockets without the `socket` call. */
const IO_URING_SETUP = 425
const FIRST_X32_CALL = 0x40000000
const FAMILIES = { inet: 2, inet6: 10, netlink: 16 }
/** Half of a datagram pair could still send to any named socket. */
const PAIR_TYPES = { stream: 1, seqpacket: 5 }
const UNIX_FAMILY = 1
const SOCKET_TYPE_MASK = 0xf

const load = (offset: number): Instruction => [0x20, 0, 0, offset]
const mask = (bits: number): Instruction => [0x54, 0, 0, bits]
const answer = (action: number): Instruction => [0x06, 0, 0, action]
const ifEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body]
const unlessEqual = (value: number, body: Instruction): Instruction[] => [[0x15, 1, 0, value], body]
const ifAtLeast = (value: number, body: Instruction): Instruction[] => [[0x35, 0, 1, value], body]

const ALLOW = answer(0x7fff0000)
const EACCES = answer(0x50000 + 13)
const ENOSYS = answer(0x50000 + 38)

function allowOnly(values: Record<string, number>): Instruction[] {
  return [...Object.values(values).flatMap((value) => ifEqual(value, ALLOW)), EACCES]
}

export function seccompFilter({ audit, socket, socketpair, keyring }: Architecture, unixSockets: boolean): Buffer {
  const program = [
    load(FIELD.architecture),
    ...unlessEqual(audit, ENOSYS),
    load(FIELD.call),
    ...ifAtLeast(FIRST_X32_CALL, ENOSYS),
    ...[IO_URING_SETUP, ...keyring].flatMap((call) => ifEqual(call, ENOSYS)),
    ...ifEqual(socket, load(FIELD.firstArgument), ...allowOnly({ ...FAMILIES, ...(unixSockets && { UNIX_FAMILY }) })),
    ...(unixSockets
      ? []
      : ifEqual(socketpair, load(FIELD.secondArgument), mask(SOCKET_TYPE_MASK), ...allowOnly(PAIR_TYPES))),
    ALLOW,
  ]
  const bytes = Buffer.alloc(program.length * 8)
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8)
    bytes.writeUInt8(ifTrue, index * 8 + 2)
    bytes.writeUInt8(ifFalse, index * 8 + 3)
    bytes.writeUInt32LE(operand, index * 8 + 4)
  }
  return bytes
}
