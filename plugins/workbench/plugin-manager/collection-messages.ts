import { COLLECTION_WORDS } from '#sdk'
import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  ...COLLECTION_WORDS,
  askAdd: 'Add the marketplace {{id}}?',
  add: 'Add',
  marketplaces: 'Marketplaces',
  search: 'Search this marketplace',
  shown: 'Plugins ({{count}})',
  noMatch: 'No plugin here matches.',
  showMore: 'Show more',
  install: 'Install',
  installNamed: 'Install {{name}}',
  installed: 'Installed',
  cancel: 'Cancel',
})
