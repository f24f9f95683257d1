import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  rewind: 'Rewind to here',
  rewindHint: 'Go back to just before this message.',
  confirmRewind: 'Rewind',
  both: 'Files and conversation',
  files: 'Files only',
  conversation: 'Conversation only',
  filesHint_one: 'Undoes the agent’s changes to {{count}} file.',
  filesHint_other: 'Undoes the agent’s changes to {{count}} files.',
  noFiles: 'There are no changes to undo from here on.',
  forkHint: 'Opens a new session from this point. This one stays as it is.',
  edit: 'Edit and resend',
  text: 'Edited message',
  attached_one: 'Its attachment is sent again.',
  attached_other: 'Its {{count}} attachments are sent again.',
  alsoFiles: 'Rewind the files too',
  resend: 'Resend',
  stopsTurn: 'The agent is still working in this session. It is stopped first.',
  retry: 'Answer again with a model',
  retryWith: 'Answer again with {{model}}',
  sameModel: 'This session’s model',
})
