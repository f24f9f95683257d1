// For the clients of the kernel that have no window: the command line, the terminal and editors.
export * from './calls.ts'
export * from './link.ts'
export * from './sessions.ts'
export * from './telling.ts'
export * from './terminal.ts'
export * from '../shared/call-output.ts'
export * from '../shared/diff-notes.ts'
