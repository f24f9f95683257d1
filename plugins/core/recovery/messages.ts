import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  interrupted: 'Interrupted: {{call}} ({{outcome}})',
  elsewhere: 'Another Bridle, such as one in a terminal, is running this turn. Answer its approvals and stop it there.',
  done: 'Done',
  'done.hint': 'The file has the change.',
  'not-done': 'Not done',
  'not-done.hint': 'The file is as it was.',
  unknown: 'Outcome unknown',
  'unknown.hint': 'It was cut off, and is not run again. Check what it did.',
  asking: 'Not approved yet',
  'asking.hint': 'Continue asks again.',
  'not-started': 'Changed nothing',
  'not-started.hint': 'Continue runs it.',
  'under-way': 'Under way',
  'under-way.hint': 'Continue resumes where it stopped.',
})
