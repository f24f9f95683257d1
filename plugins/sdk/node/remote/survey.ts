import { BridleError } from '#sdk'
import type { Connection } from './connection.ts'

/** What a machine says of itself at each connection. */
export interface Survey {
  platform: string
  arch: string
  userHome: string
  userName: string
  /** That of the user's login shell. */
  path: string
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

/** Version managers such as nvm set the PATH in the file of an interactive shell. */
const INTERACTIVE_PATH = `"$SHELL" -l -i -c 'echo; exec printenv PATH' 2>/dev/null | tail -n 1 | grep '^/.*:' ||`

const scriptFor = (interactivePath = false): string => String.raw`
login=$(${interactivePath ? INTERACTIVE_PATH : ''} "$SHELL" -l -c 'echo; exec printenv PATH' 2>/dev/null | tail -n 1)
own=$("$SHELL" -l -c 'echo; exec printenv LANG' 2>/dev/null | tail -n 1)
locale=$({ echo "$own"; locale -a 2>/dev/null; echo C.UTF-8; } | grep -i 'utf-*8$' | grep -e "^$own$" -e '^C\.' -e '^en_US' | head -n 1)
missing=$(for each in ${NEEDED.join(' ')}; do command -v $each >/dev/null || echo $each; done)
if [ -n "$login" ]; then PATH=$login:$PATH; fi
printf '%s\000' "$missing" "$(uname -s)" "$(uname -m)" "$(cd && pwd -P)" "$PATH" "$(date +%s)" \
  "$(command -p stat -c %s / 2>/dev/null)" "$(command -v bash)" "$(command -v rg)" "$locale" "$(id -un)"`

export async function survey(connection: Connection): Promise<Survey> {
  const answers = String(await connection.run(scriptFor(connection.transport.interactivePath))).split('\0')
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
  return {
    platform: system.toLowerCase(),
    arch: ARCHITECTURES[arch] ?? arch,
    userHome: userHome || '/',
    userName,
    path: [...new Set(path.split(':'))].join(':'),
    clockOffsetMs: Date.now() - Number(seconds) * 1000,
    gnuStat: Boolean(gnuStat),
    hasBash: Boolean(bash),
    ripgrep,
    locale,
  }
}
