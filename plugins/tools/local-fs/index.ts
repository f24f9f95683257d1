import { homedir } from 'node:os'
import type { Context } from '#sdk'
import { LocalFileSystem } from './local-file-system.ts'
import { localVolume } from './local-volume.ts'

export const name = 'local-fs'
export const inject = ['host']

export function apply(ctx: Context): void {
  ctx.provide('fs', new LocalFileSystem(localVolume(ctx.host.env.HOME ?? homedir())))
}
