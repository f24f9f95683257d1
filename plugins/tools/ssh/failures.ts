import { BridleError } from '#sdk'
import { argumentsFor, destinationOf } from './address.ts'

/** Why a connection was not made, from what `ssh` said, with the remedy. */
export function connectionFailure(origin: string, complaint: string): BridleError {
  const byHand = ['ssh', ...argumentsFor(destinationOf(origin)).filter((word) => word !== '--')].join(' ')
  const said = complaint.trim().split(/\r?\n/).at(-1) || 'no answer'
  if (/IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(complaint)) {
    return new BridleError(
      'SSH_HOST_KEY',
      `The host key of ${origin} is not the one that you trusted, so someone may be posing as it. Ask its administrator for the fingerprint. \`${byHand}\` in a terminal shows how to replace the old key.`,
    )
  }
  if (complaint.includes('Host key verification failed')) {
    return new BridleError(
      'SSH_HOST_KEY',
      `The host key of ${origin} is not known. Run \`${byHand}\` in a terminal, check the fingerprint and accept it, then try again.`,
    )
  }
  if (/Permission denied \(|Too many authentication failures/.test(complaint)) {
    return new BridleError(
      'SSH_LOGIN',
      `${origin} refused the login. Bridle cannot type a password or a passphrase: load your key with \`ssh-add\`, or install it there with \`ssh-copy-id\`, until \`${byHand}\` asks nothing.`,
    )
  }
  return new BridleError(
    'SSH_UNREACHABLE',
    `Could not reach ${origin} (${said}). Check the name, the port and your network, and that \`${byHand}\` works in a terminal.`,
  )
}
