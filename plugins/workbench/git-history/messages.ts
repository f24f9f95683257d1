import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  commits: 'History',
  show: 'Git: Show history',
  commit: 'Git commit',
  none: 'No commits yet',
  noneHint: 'Stage files under Changes, and commit them.',
  older: 'Show older commits',
  copy: 'Copy the hash',
  files: 'Changed files',
  noFiles: 'This commit changes no file',
  merge: 'A merge, compared with its first parent',
  truncated: 'Only the first {{shown}} of {{count}} files are listed.',
  renamed: 'Renamed from {{from}}',
})
