import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  overview: 'Overview',
  show: 'Show the overview',
  waiting: 'Waiting for you',
  working: 'Working',
  unread: 'Not yet read',
  finished: 'Finished',
  stopped: 'Stopped before it was finished',
  markRead: 'Mark all as read',
  open: 'Open',
  untitled: 'Untitled session',
  nothing: 'Nothing is under way',
  nothingHint: 'Sessions that work, wait for you or have finished unseen appear here, from every folder.',
})
