import { BridleError } from '#sdk'
import { TOOLCHAIN_SETTING } from '#sdk/node/processes'
import type { Connection } from './connection.ts'

/** What a machine says of itself at each connection. */
export interface Survey {
  platform: string
  arch: string
  userHome: string
  userName: string
  /** That of the user's login shell. */
  path: string
  /** The toolchains' places and mirrors that the user's shell sets, if the transport `readsProfile`. */
  settings: Record<string, string>
  /** The login shell's if that is UTF-8, or else one that is. */
  locale: string
  /** Add it to a time of that machine to get one of this. It errs towards later. */
  clockOffsetMs: number
  /** Whether `stat` takes GNU's options, as BusyBox's does too, or BSD's. */
  gnuStat: boolean
  hasBash: boolean
  /** Empty if it has none. */
  ripgrep: string
}

const NEEDED = ['stat', 'realpath', 'readlink', 'base64', 'find', 'dd']
const ARCHITECTURES: Record<string, string> = { x86_64: 'x64', amd64: 'x64', aarch64: 'arm64' }

const SCRIPT = String.raw`
login=$("$SHELL" -l -c 'echo; exec printenv PATH' 2>/dev/null | tail -n 1)
own=$("$SHELL" -l -c 'echo; exec printenv LANG' 2>/dev/null | tail -n 1)
locale=$({ echo "$own"; locale -a 2>/dev/null; echo C.UTF-8; } | grep -i 'utf-*8$' | grep -e "^$own$" -e '^C\.' -e '^en_US' | head -n 1)
missing=$(for each in ${NEEDED.join(' ')}; do command -v $each >/dev/null || echo $each; done)
if [ -n "$login" ]; then PATH=$login:$PATH; fi
printf '%s\000' "$missing" "$(uname -s)" "$(uname -m)" "$(cd && pwd -P)" "$PATH" "$(date +%s)" \
  "$(command -p stat -c %s / 2>/dev/null)" "$(command -v bash)" "$(command -v rg)" "$locale" "$(id -un)"`

/** Version managers such as nvm set their variables only in an interactive shell. One that hangs is passed over. */
async function interactiveVariables(connection: Connection): Promise<Record<string, string>> {
  const script = String.raw`timeout -s KILL 10 "$SHELL" -l -i -c 'printf "\000"; exec env -0' 2>/dev/null || true`
  const entries = String(await connection.run(script))
    .split('\0')
    .slice(1)
  const pairs = entries.map((entry) => [entry.split('=', 1)[0]!, entry.slice(entry.indexOf('=') + 1)] as const)
  return Object.fromEntries(pairs.filter(([name]) => name === 'PATH' || TOOLCHAIN_SETTING.test(name)))
}

export async function survey(connection: Connection): Promise<Survey> {
  const answers = String(await connection.run(SCRIPT)).split('\0')
  const [
    missing,
    system = '',
    arch = '',
    userHome,
    path = '',
    seconds,
    gnuStat,
    bash,
    ripgrep = '',
    locale = '',
    userName = '',
  ] = answers
  if (missing) {
    const programs = missing.split('\n').join(', ')
    throw new BridleError(
      'REMOTE_MISSING',
      `${connection.origin} lacks ${programs}. Install coreutils and findutils there.`,
    )
  }
  const { PATH = path, ...settings } = connection.transport.readsProfile ? await interactiveVariables(connection) : {}
  return {
    platform: system.toLowerCase(),
    arch: ARCHITECTURES[arch] ?? arch,
    userHome: userHome || '/',
    userName,
    path: [...new Set(PATH.split(':'))].join(':'),
    settings,
    clockOffsetMs: Date.now() - Number(seconds) * 1000,
    gnuStat: Boolean(gnuStat),
    hasBash: Boolean(bash),
    ripgrep,
    locale,
  }
}
