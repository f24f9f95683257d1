import type { Backend, Launch } from './backend.ts'
import { foldersToPin } from './layout.ts'
import { openLoopback } from './network.ts'

/** Users and groups, logging, preferences, certificates and file events. Not the keychain, the pasteboard or launching apps. */
const SERVICES = [
  'system.opendirectoryd.libinfo',
  'system.opendirectoryd.membership',
  'system.notification_center',
  'system.logger',
  'logd',
  'bsd.dirhelper',
  'cfprefsd.daemon',
  'cfprefsd.agent',
  'trustd.agent',
  'FSEvents',
]

const STRICT = `(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup ${SERVICES.map((service) => `(global-name "com.apple.${service}")`).join(' ')})
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`

const DEVICES =
  '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|std(out|err)|fd/[0-9]+)$"))'

export function seatbelt(): Backend {
  return { name: 'seatbelt', mounts: false, redirectsGitConfig: false, openNetwork: openLoopback, wrap }
}

/** The last rule that matches wins. Paths go in as parameters, so none can become part of the profile. */
function wrap({ argv, level, rules, temp }: Launch): string[] {
  const paths: string[] = []
  const param = (path: string): string => `(param "P${paths.push(path) - 1}")`
  const profile = [
    '(version 1)',
    level === 'strict' ? STRICT : '(allow default)',
    ...rules.flatMap(({ path, access }) => {
      const under = `(subpath ${param(path)})`
      return [
        // Metadata stays readable, as the way to a folder inside a hidden one leads through it.
        access === 'none'
          ? `(deny file-read* ${under}) (allow file-read-metadata ${under})`
          : `(allow file-read* ${under})`,
        `(${access === 'write' ? 'allow' : 'deny'} file-write* ${under})`,
      ]
    }),
    // The loader opens the root folder itself.
    '(allow file-read-data (literal "/"))',
    `(allow system-socket (socket-domain AF_UNIX)) (allow network-bind network-outbound (subpath ${param(temp)}))`,
    ...[...foldersToPin(rules), ...rules.filter(({ access }) => access === 'write').map(({ path }) => path)].map(
      (folder) => `(deny file-write-unlink (literal ${param(folder)}))`,
    ),
    DEVICES,
  ]
  const parameters = paths.flatMap((path, index) => ['-D', `P${index}=${path}`])
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...parameters, '--', ...argv]
}
