/** What `startContinuable` noted in a subagent's log. */
export function foldSubagentDescriptor(events: { type: string; data: unknown }[]): unknown {
  return events.find(({ type }) => type === 'subagent/descriptor')?.data
}
