import { UsageError } from '#sdk'

export const SCHEME = 'wsl://'

/** The names that WSL itself allows. */
export const DISTRIBUTION = /^\w[\w.-]*$/
const URL_FORM = /^wsl:\/\/(?<name>[^/]*)(?<path>.*)$/is
/** As Windows shows a distribution's files, in either slash. */
const SHARE_FORM = /^[\\/]{2}(?:[?.][\\/]UNC[\\/])?wsl(?:\$|\.localhost)(?:[\\/]|$)(?<name>[^\\/]*)(?<path>.*)$/is

/** Reads `wsl://Ubuntu/home/me/app`, `wsl://Ubuntu/~/app`, `\\wsl.localhost\Ubuntu\…` and `\\wsl$\Ubuntu\…`. */
export function recognise(typed: string): { origin: string; path: string } | undefined {
  const url = URL_FORM.exec(typed)?.groups
  const { name, path = '' } = url ?? SHARE_FORM.exec(typed)?.groups ?? {}
  if (name === undefined) return undefined
  const origin = SCHEME + distributionOf(SCHEME + name)
  return { origin, path: url ? path.replace(/^\/(?=~(\/|$))/, '') || '~' : path.replaceAll('\\', '/') || '/' }
}

export function distributionOf(origin: string): string {
  const name = origin.slice(SCHEME.length)
  if (DISTRIBUTION.test(name)) return name
  throw new UsageError(
    `${JSON.stringify(name)} is not the name of a WSL distribution. Write an address such as wsl://Ubuntu/home/me/app.`,
  )
}
