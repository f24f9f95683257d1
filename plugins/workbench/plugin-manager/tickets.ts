const own = new Set<string>()

/** Names an install that this window starts, so that the consent for it opens here and in no other. */
export function newTicket(): string {
  const ticket = crypto.randomUUID()
  own.add(ticket)
  return ticket
}

export function isOwnTicket(ticket: string | undefined): boolean {
  return ticket !== undefined && own.has(ticket)
}
