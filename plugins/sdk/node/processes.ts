// What a provider of the `subprocess` seam builds on.
import { isSecretVariable } from '../features/secrets.ts'
import type { Environment } from '../host.ts'

/** Where toolchains are, and which mirrors and certificates they use. A profile's other variables may be secrets. */
export const TOOLCHAIN_SETTING =
  /^(GO(ROOT|PATH|PROXY|SUMDB|PRIVATE|NOSUMDB|FLAGS)|(JAVA|MAVEN|M2|GRADLE_USER|ANDROID|CARGO|RUSTUP|PNPM|VOLTA)_HOME|(PYENV|DOTNET|ANDROID_SDK)_ROOT|(NVM|SDKMAN|ASDF_DATA|MISE_DATA)_DIR|\w+_(REGISTRY|MIRROR|INDEX|INDEX_URL|DIST_SERVER|CA_BUNDLE|CA_CERTS)|npm_config_registry|SSL_CERT_(FILE|DIR))$/

/** A mirror keeps its address without the password, and a proxy is needed as it is. */
export function withoutSecretLooking(env: Environment): Environment {
  const kept = Object.entries(env).flatMap(([name, value]) => {
    if (value === undefined || !isSecretVariable(name, value) || /_PROXY$/i.test(name)) return [[name, value] as const]
    const isMirror = TOOLCHAIN_SETTING.test(name) && value.includes('@')
    return isMirror ? [[name, value.replaceAll(/(?<=\/\/)[^/\s]+@/g, '')] as const] : []
  })
  return Object.fromEntries(kept)
}

/** Nobody is there to page, edit or type a password, so whatever would wait for that ends at once. */
export const UNATTENDED: Record<string, string> = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'false',
  GIT_SEQUENCE_EDITOR: 'false',
  GIT_MERGE_AUTOEDIT: 'no',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  PYTHONUNBUFFERED: '1',
}

/**
 * A script that leaves a watchdog in the shell's process group. The watchdog waits for descriptor 3 to close, which
 * happens even if the kernel is killed. It ends the group, and descendants that have left the group. Those go in
 * the order of their ids, so that a shell hears the signal before it sees its child end.
 */
export const WATCHDOG = `
watch() {
  exec >/dev/null 2>&1
  trap '' HUP INT TERM
  PATH=/usr/bin:/bin:$PATH
  read -r _ <&3
  strays=$(ps -A -o pid= -o ppid= -o pgid= -o sess= | awk -v root=$$ '
    { listed[NR] = $1; parent[$1] = $2; group[$1] = $3; if ($3 == root || $4 == root) member[$1] = 1 }
    END {
      for (row = 1; row <= NR; row++) if (group[pid = listed[row]] != root)
        for (up = pid; up + 0 > 1; up = parent[up]) if (up in member) { print pid; break }
    }')
  kill -TERM $strays 0
  sleep 0.3
  kill -KILL $strays 0
}
(watch &)`
