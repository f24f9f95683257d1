declare module 'virtual:frame-script/*' {
  const script: string
  export default script
}
