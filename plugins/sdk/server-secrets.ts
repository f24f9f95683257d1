// Where secrets turn up in the entry of an MCP server, as people write or paste it.
export const SECRET_NAME = /key|token|secret|passw|pwd$|auth|credential|cookie|(^|_)(pat|dsn|pass)$|^MCP_/i

export interface SecretPlaces {
  env?: Record<string, string>
  headers?: Record<string, string>
  url?: string
  args?: string[]
  oauth?: { clientSecret?: string }
}

/** When in doubt it is a secret. */
function isSecret(key: string, value: string): boolean {
  if (/^(\d{0,5}|true|false|([/~.]|[a-z]:\\).*[/\\.].*)$/i.test(value) && !/passw|secret$/i.test(key)) return false
  return (value !== '' && SECRET_NAME.test(key)) || /Bearer |^(?=.*\d)[\w+/=.-]{20,}$/.test(value)
}

/** The fields that can hold secrets, with each secret replaced by what `move` returns for it. */
export function replaceSecrets(entry: SecretPlaces, move: (key: string, secret: string) => string): SecretPlaces {
  const inAddress = (text: string): string =>
    text
      .replace(/(?<=:\/\/[^/\s:@]*:)[^/\s]+(?=@)/, (password) => move('password', password))
      .replaceAll(/(?<=^--|[?&])([\w-]+)=([^&#]+)/g, (whole, key: string, value: string) =>
        SECRET_NAME.test(key) && isSecret(key, value) ? `${key}=${move(key, value)}` : whole,
      )
  const inValue = (key: string, value: string): string => {
    const [, scheme = '', rest = ''] = /^((?:Bearer|Basic) )?(.*)$/s.exec(value)!
    return isSecret(key, value) ? scheme + move(key, rest) : inAddress(value)
  }
  const inValues = (values?: Record<string, string>): typeof values =>
    values && Object.fromEntries(Object.entries(values).map(([key, value]) => [key, inValue(key, value)]))

  const { env, headers, url, args, oauth } = entry
  const afterFlag = (word: string, index: number): string => {
    const [, flag] = /^--([\w-]+)$/.exec(args![index - 1] ?? '') ?? []
    return flag && /(key|token|secret|password)$/i.test(flag) && !word.startsWith('-')
      ? inValue(flag, word)
      : inAddress(word).replace(/(?<=Bearer )\S+$/, (token) => move('token', token))
  }
  return {
    env: inValues(env),
    headers: inValues(headers),
    url: url && inAddress(url),
    args: args?.map(afterFlag),
    oauth: oauth && { ...oauth, clientSecret: oauth.clientSecret && move('client_secret', oauth.clientSecret) },
  }
}
