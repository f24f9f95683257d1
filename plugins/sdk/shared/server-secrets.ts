// Where secrets turn up in the entry of an MCP server, as people write or paste it.
export const SECRET_NAME = /key|token|secret|passw|pwd$|auth|credential|cookie|(^|_)(pat|dsn|pass)$|^MCP_/i
/** Of a choice among known values, such as `AUTH_MODE`. */
const CHOICE_NAME = /(^|[_-])(mode|type|method|scheme|transport|provider|region|model([_-](id|name))?)$/i
const SHORT_WORDS = /^[a-z\d]{1,15}([-_./:][a-z\d]{1,15})*$/i
/** An argument `NAME=value` or `Name: value`. Without the space it could be an address, a drive or an image's tag. */
const PAIR = /^((?:--env=)?(\w[\w.-]*)(?:=|: +))([^=].*)$/s
const HEADER = /^((?:--header=)?(\w[\w.-]*)[=:] *)(.+)$/s

interface SecretPlaces {
  env?: Record<string, string>
  headers?: Record<string, string>
  url?: string
  args?: string[]
  oauth?: { clientSecret?: string }
}

/** When in doubt it is a secret. */
function isSecret(key: string, value: string): boolean {
  if (/^(\d{0,5}|true|false|([/~.]|[a-z]:\\).*[/\\.].*)$/i.test(value) && !/passw|secret$/i.test(key)) return false
  if (CHOICE_NAME.test(key) && SHORT_WORDS.test(value)) return false
  // The prefix marks a reference to a secret that Bridle keeps. Servers use it for any setting.
  const isNamed = value !== '' && SECRET_NAME.test(key.replace(/^MCP_/i, ''))
  return isNamed || /Bearer |^(?=.*\d)[\w+/=.-]{20,}$/.test(value)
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
  const inArgument = (word: string, index: number): string => {
    const before = args![index - 1] ?? ''
    const [, flag] = /^--([\w-]+)$/.exec(before) ?? []
    if (flag && /(key|token|secret|password)$/i.test(flag) && !word.startsWith('-')) return inValue(flag, word)
    const isHeader = /^(-H|--headers?)$/.test(before) || word.startsWith('--header=')
    const [, start, name, value] = (isHeader ? HEADER : PAIR).exec(word) ?? []
    if (name && value) return start + inValue(name, value)
    return inAddress(word).replace(/(?<=Bearer )\S+$/, (token) => move('token', token))
  }
  return {
    env: inValues(env),
    headers: inValues(headers),
    url: url && inAddress(url),
    args: args?.map(inArgument),
    oauth: oauth && { ...oauth, clientSecret: oauth.clientSecret && move('client_secret', oauth.clientSecret) },
  }
}
