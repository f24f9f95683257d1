declare module '*?script' {
  const script: string
  export default script
}

declare module '*?thread' {
  const script: string
  export default script
}

declare module 'bridle:profiles' {
  const profiles: Record<'app' | 'headless', import('./profile.ts').Row[]>
  export default profiles
}
