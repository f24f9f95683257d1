declare module '*?script' {
  const script: string
  export default script
}

declare module '*?thread' {
  const script: string
  export default script
}
