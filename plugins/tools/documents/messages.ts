import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  write_document: 'Write document',
  edit_document: 'Edit document',
  textOnly: 'A read-only preview of the text, without layout or pictures.',
  empty: 'There is no text here',
  sheet: 'Sheet',
  slide: 'Slide {{number}}',
  more: 'Show more',
  'speaker notes': 'Speaker notes',
  'hidden slide': 'Hidden slide',
  'text box': 'Text box',
  footnote: 'Footnote',
  endnote: 'Endnote',
  comment: 'Comment',
  header: 'Header',
  footer: 'Footer',
  DOCUMENT_ENCRYPTED: 'This file is protected by a password.',
  DOCUMENT_SCANNED: 'This file holds only pictures.',
  DOCUMENT_TOO_LARGE: 'This file is too large to preview.',
  failed: 'This file cannot be shown.',
})
