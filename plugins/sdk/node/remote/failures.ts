import { BridleError, LINK_LOST } from '#sdk'

export function linkLost(origin: string): BridleError {
  return new BridleError(LINK_LOST, `The link to ${origin} dropped: outcome unknown. The next call reconnects.`)
}

const SYSTEM_ERRORS = Object.entries({
  ENOENT: /No such file or directory|Directory nonexistent/i,
  ENOTDIR: /Not a directory/i,
  EACCES: /Permission denied/i,
  EPERM: /Operation not permitted/i,
  EBUSY: /resource busy/i,
  ELOOP: /Too many levels of symbolic links|Symbolic link loop/i,
  EEXIST: /File exists/i,
  ENOSPC: /No space left/i,
})

/** A failed script's complaint, with the code that the same failure has on this machine. */
export function scriptFailure(origin: string, complaint: string): BridleError {
  const said = complaint.replaceAll(/^\d+.* (records (in|out)|(copied|transferred).*)$/gm, '').trim()
  // The reason comes last, after a file's name, which could hold any words.
  const reason = said.slice(said.lastIndexOf(':') + 1)
  const [code = 'REMOTE_FAILED'] = SYSTEM_ERRORS.find(([, words]) => words.test(reason)) ?? []
  return new BridleError(code, `On ${origin}: ${said || 'a file operation failed.'}`)
}
