import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  canvas: 'Canvas',
  menu: 'Canvas menu',
  create: 'New canvas',
  draw: 'Draw something new, or select shapes to change',
  change_one: 'Change the selected shape',
  change_other: 'Change the {{count}} selected shapes',
  locked: 'Locked for the agent',
  tooMany: 'More than {{limit}} shapes are selected. Select fewer.',
  damaged: '{{path}} is not a readable Excalidraw drawing',
  damagedHint: 'The file was not changed. Choose Source to fix it.',
  newer: 'A newer Excalidraw made this file. It is shown read-only, so that nothing in it is lost.',
})
