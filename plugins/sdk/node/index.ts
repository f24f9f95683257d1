// Contracts and shared code that need Node, for the kernel half of a plugin.
export * from './database.ts'
export * from './git.ts'
export * from './granted-hosts.ts'
export * from './path-nesting.ts'
export * from './scratch.ts'
export * from './yaml-file.ts'
export * from './ripgrep.ts'
export * from './full-text.ts'
