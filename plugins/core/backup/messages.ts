import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  backups: 'Backups',
  schedule: 'Schedule',
  scheduleHint:
    'A backup holds sessions, attachments, checkpoints, settings, bots, memory and plugins. It holds no keys.',
  every: 'Back up by itself',
  everyHint_one: 'The latest scheduled backup is kept.',
  everyHint_other: 'The latest {{count}} scheduled backups are kept.',
  day: 'Daily',
  week: 'Weekly',
  never: 'Never',
  folder: 'Folder',
  folderHint: 'Choose a folder on another disk, so that the backups survive if this disk fails.',
  saved: 'Saved backups',
  none: 'No backups yet.',
  now: 'Back up now',
  wrote: 'Wrote {{file}}',
  restore: 'Restore',
  restoreOf: 'Restore the backup of {{time}}',
  other: 'Restore from another file',
  path: 'Path of the backup',
  confirm: 'Restore this backup?',
  warning:
    '{{file}} is checked first. Then running work stops, the present data is set aside in Bridle’s home, and the window reloads. Restore only a backup that you trust: it brings its plugins, rules and routines with it.',
  restored: 'Restored {{file}}',
  aside: 'The data from before is in {{aside}}.',
  busy: 'Nothing was restored, because another Bridle process is using this home. End it, and try again.',
  incomplete: 'The scheduled backup left something out',
  fault: 'Bridle could not save its data',
  dismiss: 'Dismiss',
})
