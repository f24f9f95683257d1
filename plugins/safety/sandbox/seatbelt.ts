import type { Backend, Launch } from './backend.ts'
import { isOwnDarwinFolder } from './darwin.ts'
import { foldersToPin } from './layout.ts'
import { openLoopback } from './network.ts'

/** A filter of this kind for each word. */
function each(kind: string, words: string, prefix = ''): string {
  return words.replaceAll(/\s*(\S+)\s*/g, ` (${kind} "${prefix}$1")`)
}

/**
 * Users and groups, logging, preferences, file events, the network's settings, and the judging of certificates. Not the
 * keychain (SecurityServer), the pasteboard, name lookups or launching apps.
 */
const SERVICES = `system.opendirectoryd.libinfo system.opendirectoryd.membership system.notification_center system.logger
  logd bsd.dirhelper cfprefsd.daemon cfprefsd.agent FSEvents PowerManagement.control SystemConfiguration.configd
  SystemConfiguration.DNSConfiguration trustd trustd.agent`

/** Not all of `kern.`, which has the arguments and the environment of the user's other processes. */
const SYSCTLS = `hw. machdep. vm. sysctl. net.routetable. security.mac.lockdown_mode_state kern.os kern.version kern.hostname
  kern.argmax kern.max kern.ngroups kern.boottime kern.bootargs kern.usrstack kern.secure_kernel kern.tcsm_ kern.hv_
  kern.iossupportversion kern.ipc. kern.sysv. kern.willshutdown kern.proc.pid. kern.proc.pgrp.`

/** The language and the like, and Xcode's. Other apps keep tokens in theirs. */
const PREFERENCES = 'kCFPreferencesAnyApplication com.apple.dt.Xcode com.apple.security'

const DEVICES = each('literal', 'null zero random urandom tty ptmx dtracehelper autofs_nowait', '/dev/')
const OWN_TERMINALS = '(require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty"))'
const HERE_DOCUMENTS = '(require-all (regex #"^/private/var/tmp/sh-thd[^/]*$") (vnode-type REGULAR-FILE))'

const STRICT = [
  '(deny default)',
  // The default does not cover it.
  '(deny process-info*)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow process-exec process-fork ipc-posix-sem ipc-posix-shm pseudo-tty)',
  `(allow mach-lookup${each('global-name', SERVICES, 'com.apple.')} (local-name "com.apple.cfprefsd.agent"))`,
  `(allow user-preference-read${each('preference-domain', PREFERENCES)})`,
  `(allow sysctl-read${each('sysctl-name-prefix', SYSCTLS)})`,
  // Java and V8 ask these about the processor, in a way that counts as writing.
  `(allow sysctl-write${each('sysctl-name', 'kern.grade_cputype kern.tcsm_enable')})`,
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  '(allow system-socket (socket-domain AF_UNIX) (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))',
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
]

/** These come after the rules for paths, the first of which denies everything. */
const STRICT_FILES = [
  // The loader opens the root folder itself, and a terminal's name is looked up in /dev.
  '(allow file-read-data (literal "/") (literal "/dev"))',
  `(allow file-read* file-write-data file-ioctl${DEVICES} (subpath "/dev/fd"))`,
  `(allow file-read* file-write* file-ioctl ${OWN_TERMINALS})`,
  // Apple's bash keeps a here-document there whatever TMPDIR says, once it has found the folder writable.
  '(allow file-write-data (literal "/private/var/tmp"))',
  `(allow file-read* file-write* ${HERE_DOCUMENTS})`,
]

export function seatbelt(): Backend {
  return { name: 'seatbelt', mounts: false, redirectsGitConfig: false, openNetwork: openLoopback, wrap }
}

/** The last rule that matches wins. Paths go in as parameters, so none can become part of the profile. */
function wrap({ argv, level, rules, temp }: Launch): string[] {
  const paths: string[] = []
  const param = (path: string): string => `(param "P${paths.push(path) - 1}")`
  const writable = rules.filter(({ access }) => access === 'write').map(({ path }) => path)
  const profile = [
    '(version 1)',
    ...(level === 'strict' ? STRICT : ['(allow default)']),
    ...rules.map(({ path, access }) => {
      const under = `(subpath ${param(path)})`
      return `(${access === 'none' ? 'deny' : 'allow'} file-read* ${under}) (${access === 'write' ? 'allow' : 'deny'} file-write* ${under})`
    }),
    // The way to a folder inside a hidden one leads through it.
    '(allow file-read-metadata)',
    ...(level === 'strict' ? STRICT_FILES : []),
    ...[temp, ...writable.filter(isOwnDarwinFolder)].map(
      (folder) => `(allow network-bind network-inbound network-outbound (subpath ${param(folder)}))`,
    ),
    ...[...foldersToPin(rules), ...writable].map((folder) => `(deny file-write-unlink (literal ${param(folder)}))`),
  ]
  const parameters = paths.flatMap((path, index) => ['-D', `P${index}=${path}`])
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...parameters, '--', ...argv]
}
