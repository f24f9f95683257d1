// Puts the cause and the remedy before git's own complaint.
import { BridleError, codeOf, messageOf } from '#sdk'

const IN_THE_WAY =
  /would be (overwritten|removed) by|cannot rebase: You|Your index contains uncommitted|would lose untracked files/

const ONLINE: [complaint: RegExp, code: string, advice: string][] = [
  [
    /\[rejected\].*\((fetch first|non-fast-forward)\)/,
    'GIT_REJECTED',
    'The remote has commits that this branch lacks. Pull, then push again.',
  ],
  [/\(stale info\)/, 'GIT_STALE', 'Someone has pushed since your last fetch. Fetch, and look at their commits first.'],
  [/\[remote rejected\]/, 'GIT_FAILED', 'The remote refused the push. If the branch is protected, push another one.'],
  [
    /could not read (Username|Password)/,
    'GIT_AUTH',
    'Git needs a password, and cannot ask for it here. Set up a credential helper, or run the command in the terminal.',
  ],
  [
    /Authentication failed|returned error: 40[13]/,
    'GIT_AUTH',
    'The remote did not accept your sign-in. Check your access. Many hosts want an access token in place of the password.',
  ],
  [
    /HOST IDENTIFICATION HAS CHANGED/,
    'GIT_AUTH',
    'The host’s key is not the one that ssh knows. Ask its owner why before you change known_hosts.',
  ],
  [
    /Host key verification failed/,
    'GIT_AUTH',
    'The host’s key is not trusted yet. Run git fetch once in the terminal, and check the fingerprint there.',
  ],
  [
    /Permission denied \(/,
    'GIT_AUTH',
    'The host accepted none of your SSH keys. Add your key to your account. If it has a passphrase, load it with ssh-add.',
  ],
  [
    /Could not resolve host|Failed to connect|Connection (refused|timed out)|Network is unreachable/,
    'GIT_OFFLINE',
    'The remote cannot be reached. Check the network, the proxy and the remote’s address.',
  ],
]

export function explained(error: unknown, { online, origin }: { online: boolean; origin: string }): unknown {
  if (codeOf(error) !== 'GIT_FAILED') return error
  const complaint = messageOf(error).replaceAll(/^hint:.*\n?/gm, '')
  if (!online) return IN_THE_WAY.test(complaint) ? new BridleError('GIT_DIRTY', complaint) : error
  const [, code, advice] = ONLINE.find(([pattern]) => pattern.test(complaint)) ?? []
  if (!code) return error
  const where = origin && code === 'GIT_AUTH' && `Git runs on ${origin}, with the credentials that are there.`
  return new BridleError(code, `${[advice, where].filter(Boolean).join(' ')}\n\n${complaint.trim()}`)
}
