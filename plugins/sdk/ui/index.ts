// The contracts and the component kit for the window half of a plugin.
export * from './slots.ts'
export * from './window.ts'
