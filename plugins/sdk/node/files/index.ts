// What a provider of the `fs` seam builds on.
export * from './base-file-system.ts'
export * from './volume.ts'
