import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  terminal: 'Terminal',
  terminals: 'Terminals',
  toggle: 'Show or hide the terminal',
  create: 'New terminal',
  kill: 'End this terminal',
  find: 'Find in the terminal',
  previous: 'Previous match',
  next: 'Next match',
  noMatch: 'No match',
  toChat: 'Send the selection to the chat',
  selectFirst: 'Select some text in the terminal first.',
  copy: 'Copy',
  paste: 'Paste',
  clear: 'Clear',
  none: 'No terminal is open',
  input: 'Terminal input',
})
