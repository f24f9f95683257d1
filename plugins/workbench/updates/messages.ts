import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  about: 'About',
  openAbout: 'About Bridle and updates',
  version: 'Version',
  licences: 'Third-party licences',
  licencesHint: 'Bridle is under the MIT licence. The libraries and fonts in it have their own.',
  show: 'Show',
  updates: 'Updates',
  updatesHint: 'Bridle can tell you of a new version. It never downloads or installs one.',
  feed: 'Update feed',
  feedHint: 'Checked at start and once a day. Leave it empty to never check.',
  checkNow: 'Check now',
  current: 'This is the latest version.',
  failed: 'Could not check for updates',
  available: 'Bridle {{version}} is available',
  download: 'Download',
  dismiss: 'Dismiss',
})
