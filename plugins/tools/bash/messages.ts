import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  bash: 'Run',
  ran_one: 'Ran {{count}} command',
  ran_other: 'Ran {{count}} commands',
  job_output: 'Check job',
  job_kill: 'Stop job',
  blocked: 'The sandbox blocked this command',
  maybeBlocked: 'The sandbox may have blocked this command',
  hosts: 'Connecting to',
  read: 'Reading',
  write: 'Writing to',
  env: 'The variable',
  registries: 'package registries',
  unconfined: 'It seems to need a socket, a direct connection or a file that the sandbox cannot open for it.',
  heldBack: 'Git settings that could run a program were held back',
  save: 'Save them…',
  renamed: 'Files that could run a program appeared during the command, and were renamed',
  renamedHint: 'If you made them, rename them back.',
  stopped: 'The sandbox stopped a command',
  stoppedFor:
    '{{path}} changed after the command started, and was no longer protected. Starting the command again restores that.',
  rerun: 'Rerun with access…',
  rerunUnconfined: 'Rerun outside the sandbox…',
  rerunning: 'Running again with wider access…',
  reran: 'Ran again with wider access',
  notReran: 'The rerun did not finish',
})
