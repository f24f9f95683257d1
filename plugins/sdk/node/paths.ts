// `node:path` for paths that may be another machine's. On Windows, whose own start with a drive or a server, a path
// that starts with one slash is a POSIX machine's and keeps its form.
import path, { posix } from 'node:path'

const WINDOWS = process.platform === 'win32'
const FOREIGN = /^\/(?!\/)/
const OWN = /^([a-z]:[\\/]|\\\\)/i

function styleOf(first: string, others: string[] = []): typeof posix {
  return WINDOWS && FOREIGN.test(first) && !others.some((each) => OWN.test(each)) ? posix : path
}

export function join(first: string, ...rest: string[]): string {
  return styleOf(first).join(first, ...rest)
}

export function resolve(first: string, ...rest: string[]): string {
  return styleOf(first, rest).resolve(first, ...rest)
}

export function relative(from: string, to: string): string {
  return styleOf(from, [to]).relative(from, to)
}

/** Joins relative paths in the way of the machine that `absolute` belongs to. */
export function joinAs(absolute: string, ...parts: string[]): string {
  return styleOf(absolute).join(...parts)
}

/** The separator of the machine that this absolute path belongs to. */
export function separatorIn(absolute: string): string {
  return styleOf(absolute).sep
}
