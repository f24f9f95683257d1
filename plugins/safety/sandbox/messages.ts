import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  on: 'Sandbox on',
  off: 'Sandbox off',
  unavailable: 'No sandbox',
  'on.about':
    'Commands run under {{backend}}. They can write only in the workspace and a private temporary folder, reach only the hosts that you grant, and cannot read your keys. Anything wider asks first.',
  'readOnly.about':
    'Commands run under {{backend}}. This session is read-only, so they can write only in a private temporary folder. They reach only the hosts that you grant, and cannot read your keys.',
  'off.about': 'This session has full access, so commands run with all of yours. Pick another mode to confine them.',
  'unavailable.about': 'Commands run with all your access, so each one asks first, except with full access.',
  platform: 'This system has no sandbox',
  missing: 'A program that the sandbox needs is missing',
  blocked: 'This system blocks bubblewrap',
  failed: 'The sandbox failed its trial',
  'platform.remedy': 'Bridle has none for {{detail}}. For one, run it in WSL 2 or on Linux, on x64 or arm64.',
  'missing.remedy': 'Install it (sudo apt install {{detail}}), then restart Bridle.',
  'blocked.remedy':
    'On Ubuntu 24.04 and later, give it an AppArmor profile with "userns," as docs/sandbox.md shows. Elsewhere, allow unprivileged user namespaces. Then restart Bridle. ({{detail}})',
  'failed.remedy': 'Update it, then restart Bridle. ({{detail}})',
})
