export * from './define.ts'
export * from './fields.ts'
