import type { WindowServices } from '#sdk/ui'

export async function openRoom(
  { actions, workbench }: WindowServices,
  room: { id: string; cwd: string },
): Promise<void> {
  if (workbench.state.getState().cwd !== room.cwd) await workbench.openWorkspace(room.cwd)
  actions.run('chat.open', { sessionId: room.id })
}
