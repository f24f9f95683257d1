import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { orUndefined } from '#sdk/shared/or-undefined'

const RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'
const PROFILES = '/etc/apparmor.d'
const SETUID = 0o4000

/** Ubuntu 24.04 keeps user namespaces from a program that has no AppArmor profile, and Chromium's sandbox needs them. */
export function adviceOnSandbox(electron: string, restriction = RESTRICTION, profiles = PROFILES): string | undefined {
  if (!existsSync(restriction) || readFileSync(restriction, 'utf8').trim() !== '1') return undefined
  if (!existsSync(electron)) return undefined
  const program = realpathSync(electron)
  const helper = statSync(join(dirname(program), 'chrome-sandbox'), { throwIfNoEntry: false })
  if (helper?.uid === 0 && helper.mode & SETUID) return undefined
  // An AppImage is mounted under the start of its file's name, and six letters that change at each start.
  const path = program
    .replaceAll(/[*?[\]{}^"\\]/g, String.raw`\$&`)
    .replace(/(?<=\/\.mount_[^/]*)[^/]{6}(?=\/)/, '??????')
  // The second is the deb's. With either in place, the window failed for another reason.
  const saved = ['bridle', 'bridle-desktop'].map((name) =>
    orUndefined(() => readFileSync(join(profiles, name), 'utf8')),
  )
  if (saved.some((text) => text?.includes(`"${path}"`))) return undefined
  const profile = `abi <abi/4.0>,\nprofile bridle "${path}" flags=(unconfined) {\n  userns,\n}`
  return `This system keeps Chromium from making its sandbox. Install Bridle's deb, or save this as /etc/apparmor.d/bridle and run "sudo apparmor_parser -r /etc/apparmor.d/bridle":\n\n${profile}\n`
}
