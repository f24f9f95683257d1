import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  blocked: 'A hook objected: {{hook}}',
  failed: 'A hook failed, and the agent went on without it: {{hook}}',
  said: 'A hook says: {{hook}}',
})
