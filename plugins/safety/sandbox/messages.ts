import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  on: 'Sandbox on',
  off: 'Sandbox off',
  unavailable: 'No sandbox',
  guarded: 'Write guard only',
  'guarded.about':
    'On Windows, Bridle only limits where a command can write. It has tested that this works on this machine.',
  held: 'Guarded',
  'held.writes':
    'Commands make and change files only in the workspace, their own temporary folder and caches, and what you grant.',
  'held.readers': 'Commands known to only read cannot write the workspace, nor can any in a read-only session.',
  'held.variables': 'They get no variable that looks like a secret.',
  open: 'Not guarded',
  'open.reads': 'They can read all your files, keys included, and reach the network.',
  'open.deletes':
    'They can delete your files anywhere, even in a read-only session. Undo cannot bring back those outside the workspace.',
  'open.protected': 'In the workspace they can change Git’s hooks and config, .bridle and what the policy denies.',
  'open.places': 'They can write FAT drives, folders open to Everyone, and files with a hard link in the workspace.',
  'open.home': 'Nothing is guarded in a workspace that contains Bridle’s home. Every command asks there.',
  marks: 'The guard adds an entry to the permissions of this folder’s files when a command first may write there.',
  unmark: 'Remove the entry',
  unmarked: 'Removed. The next command that may write here adds it again.',
  'on.about':
    'Commands run under {{backend}}. They can write only in the workspace and a private temporary folder, reach only the hosts that you grant, and cannot read your keys. Anything wider asks first.',
  'readOnly.about':
    'Commands run under {{backend}}. This session is read-only, so they can write only in a private temporary folder. They reach only the hosts that you grant, and cannot read your keys.',
  'off.about':
    'This session has full access, so commands can do anything that you can. Pick another mode to use the sandbox.',
  'unavailable.about': 'Commands run with all your access, so each one asks first, except with full access.',
  platform: 'This system has no sandbox',
  missing: 'A program that the sandbox needs is missing',
  blocked: 'This system blocks bubblewrap',
  failed: 'The sandbox failed its self-test',
  unguarded: 'The write guard failed its self-test',
  drive: 'This folder is on a Windows drive',
  'drive.remedy':
    'The sandbox cannot protect files under {{detail}}. Keep the project in your Linux home, such as ~/app.',
  'unguarded.remedy': 'Keep Bridle’s home on an NTFS drive, or open a folder in WSL. ({{detail}})',
  'platform.remedy': 'Bridle has none for {{detail}}. For one, run it in WSL 2 or on Linux, on x64 or arm64.',
  'missing.remedy': 'Install it (sudo apt install {{detail}}), then restart Bridle.',
  'blocked.remedy':
    'On Ubuntu 24.04 and later, give it an AppArmor profile with "userns," as docs/sandbox.md shows. Elsewhere, allow unprivileged user namespaces. Then restart Bridle. ({{detail}})',
  'failed.remedy': 'Update it, then restart Bridle. ({{detail}})',
})
