import type { Host } from '#sdk'
import { SECRET_NAME } from '#sdk/shared/server-secrets'

const MIN_SECRET_CHARS = 8

/** For text that goes into a public report. A program may have spelled the home with either slash, and in either case. */
export function redacted(text: string, home: string, env: Host['env']): string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = '']) =>
      SECRET_NAME.test(name) && !/^(OLD)?PWD$/.test(name) && value.length >= MIN_SECRET_CHARS ? [value] : [],
    )
    .toSorted((a, b) => b.length - a.length)
  const hidden = secrets
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
    .replaceAll(/(?<=:\/\/)[^\s/@]+@/g, '***@')
  const parts = home.split(/[\\/]/).map((part) => part.replaceAll(/[$()*+.?[\]^{|}]/g, String.raw`\$&`))
  if (!parts.some(Boolean)) return hidden
  return hidden.replaceAll(new RegExp(String.raw`${parts.join(String.raw`[\\/]+`)}(?![\w-])`, 'gi'), '~')
}
