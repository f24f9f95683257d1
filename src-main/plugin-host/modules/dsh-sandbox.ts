/** In dsh, a call can ask for a wider sandbox. A plugin here has its grants, and no more. */
export function validateEscalationArgs(wider: string | undefined): void {
  if (wider !== undefined) throw new Error('A plugin cannot widen its sandbox. Leave sandbox_permissions out.')
}
